package pipeline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gatebot/channels"
)

type line struct {
	Sender, Word string
	Topic        int
	Tagged       bool
	Pause        time.Duration
}

func pick[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "") }

var anyLine = rapid.Custom(func(t *rapid.T) line {
	return line{
		Sender: pick(t, "lera", "boris", "robot"), Word: pick(t, "chatter", "fact", "task", "hang", "garbage", "panic"),
		Topic: pick(t, 1, 1, 2), Tagged: pick(t, false, false, true), Pause: pick(t, 0, time.Second, 20*time.Second),
	}
})

// The gate's own property test covers its rules. This one covers what becomes of a verdict.
func TestEachMessageWakesOneAgentOrNone(t *testing.T) {
	rapid.Check(t, func(draw *rapid.T) {
		config := pick(draw, bridged, proxied) + fmt.Sprintf("gate = { settle = %q, bots = %q }", pick(draw, "0s", "2s"), pick(draw, "drop", "mention"))
		think, lines := pick(draw, 0, time.Minute), rapid.SliceOfN(anyLine, 1, 25).Draw(draw, "lines")
		var ids []string
		wakes, order := map[string]int{}, map[string][]int{}
		inChat(t, config, func(c *chat) {
			c.think = think
			for _, l := range lines {
				time.Sleep(l.Pause)
				ids = append(ids, c.say(l.Sender, l.Word, inTopic(l.Topic), func(m *channels.Message) {
					if m.Tagged = l.Tagged; l.Sender == "robot" {
						m.Sender.Role = channels.Bot
					}
				}))
			}
			for _, turn := range c.finish() {
				for _, m := range turn.Messages {
					wakes[m.ID]++
				}
				queue := turn.Agent + " in " + turn.Chat.Key
				order[queue] = append(order[queue], slices.Index(ids, turn.Messages[0].ID))
			}
			for _, item := range c.fed() {
				if m := item.Event.Message; item.Wake || m.Tagged { // a tag wakes it, marked or not
					wakes[m.ID]++
				}
			}
		})

		for i, l := range lines {
			mustPass := l.Sender != "robot" && (l.Tagged || l.Word != "chatter")
			mustDrop := l.Sender == "robot" && (!l.Tagged || strings.Contains(config, `"drop"`)) ||
				l.Word == "chatter" && !l.Tagged && strings.Contains(config, `"0s"`)
			if n := wakes[ids[i]]; n > 1 || mustPass && n == 0 || mustDrop && n > 0 {
				draw.Fatalf("line %d woke %d agents", i, n)
			}
		}
		for queue, firsts := range order {
			if !slices.IsSorted(firsts) {
				draw.Fatalf("the turns of %s began with the lines %v", queue, firsts)
			}
		}
	})
}
