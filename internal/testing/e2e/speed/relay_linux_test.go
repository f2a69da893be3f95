// Package speed_test measures the whole daemon beside a bare relay.
// docs/performance.md has the commands and the figures.
package speed_test

import (
	"bytes"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"os"
	"testing"

	"gatebot/internal/testing/e2e/rig"
)

func TestMain(m *testing.M) {
	if bot := os.Getenv("RELAY_BOT_URL"); bot != "" {
		relay(bot, os.Getenv("RELAY_AGENT_URL"))
	}
	rig.Main(m)
}

// relay is the least that a bridge can do: it polls Telegram, calls the agent
// with each message and posts the answer. It has no gate, store, order or log.
func relay(botURL, agentURL string) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1000}}
	post := func(url string, body, result any) {
		data, _ := json.Marshal(body)
		resp, err := client.Post(url, "application/json", bytes.NewReader(data))
		if err != nil {
			log.Fatal(err)
		}
		defer resp.Body.Close()
		data, _ = io.ReadAll(resp.Body)
		_ = json.Unmarshal(data, result)
	}
	for offset := int64(0); ; {
		var poll struct {
			Result []struct {
				ID      int64 `json:"update_id"`
				Message struct {
					ID   int `json:"message_id"`
					Chat struct{ ID int64 }
					Text string
				}
			}
		}
		post(botURL+"/getUpdates", map[string]any{"offset": offset, "timeout": 30}, &poll)
		for _, update := range poll.Result {
			offset = update.ID + 1
			go func() {
				m := update.Message
				var answer struct{ Text string }
				post(agentURL, map[string]any{"text": m.Text}, &answer)
				post(botURL+"/sendMessage", map[string]any{"chat_id": m.Chat.ID, "reply_to_message_id": m.ID, "text": answer.Text}, &struct{}{})
			}()
		}
	}
}
