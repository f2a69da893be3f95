package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"gatebot/internal/testing/e2e/rig"
	"gatebot/internal/testing/fake/faketelegram"
)

// startTelegramProxy runs gatebot with its defaults, and so the builtin model.
func startTelegramProxy(b *testing.B) (*rig.Gatebot, *faketelegram.Server, botAPI) {
	platform := rig.NewTelegram(b)
	platform.Server.Stream(func(faketelegram.Sent) {})
	gatebot := rig.Start(b, platform.Config())
	return gatebot, platform.Server, botAPI{b, gatebot.URL + "/proxy/main/telegram"}
}

// BenchmarkTelegramProxyLatency times a text message from Telegram to a waiting
// client ("in"), and the client's sendMessage ("out"), taking turns between a
// direct connection and the proxy. The model judges every message.
func BenchmarkTelegramProxyLatency(b *testing.B) {
	gatebot, upstream, proxy := startTelegramProxy(b)
	tg := faketelegram.New(b)
	tg.Stream(func(faketelegram.Sent) {})
	direct, proxied := &timedClient{tg: tg, api: botAPI{b, tg.URL}}, &timedClient{tg: upstream, api: proxy}
	compareLatency(b, gatebot, direct.exchange, proxied.exchange)
}

type timedClient struct {
	tg     *faketelegram.Server
	api    botAPI
	offset int64
}

func (c *timedClient) exchange(i int) (in, out time.Duration) {
	texts := []string{
		"morning all, who is home for dinner tonight?", "ахаха, ну ты даёшь", "how long do you roast a 2 kg chicken for?",
		"I left the keys under the mat, and the parcel should come between two and four", "какая завтра погода в Казани?",
	}
	arrived := make(chan time.Time)
	go func() {
		for _, u := range c.api.poll(c.offset) {
			c.offset = u.ID + 1
		}
		arrived <- time.Now()
	}()
	time.Sleep(5 * time.Millisecond) // for the poll to start waiting

	// Each has a sender of its own, so none is passed as the last one's continuation.
	start := time.Now()
	c.tg.Say(faketelegram.Group(-1001), faketelegram.Person(int64(10_000+i), "Lera"), texts[i%len(texts)])
	in = (<-arrived).Sub(start)

	start = time.Now()
	if status, body := c.api.call("sendMessage", `{"chat_id":-1001,"text":"Sunny, 21 °C."}`); status != http.StatusOK {
		c.api.t.Fatalf("sendMessage gave %d %s", status, body)
	}
	return in, time.Since(start)
}

// BenchmarkTelegramProxyUpload reports a fresh gatebot's peak memory before and
// after uploads of each size.
func BenchmarkTelegramProxyUpload(b *testing.B) {
	megabyte := strings.Repeat("x", 1<<20)
	for _, size := range []int{1, 50, 500} {
		b.Run(fmt.Sprint(size, "MB"), func(b *testing.B) {
			gatebot, _, proxy := startTelegramProxy(b)
			before := peakMemory(b, gatebot.PID())
			b.SetBytes(int64(size) << 20)
			for b.Loop() {
				parts := []io.Reader{strings.NewReader("--b\r\nContent-Disposition: form-data; name=document; filename=a\r\n\r\n")}
				for range size {
					parts = append(parts, strings.NewReader(megabyte))
				}
				body := io.MultiReader(append(parts, strings.NewReader("\r\n--b--\r\n"))...)
				resp, err := http.Post(proxy.root+"/bot"+faketelegram.Token+"/sendDocument?chat_id=-1001", "multipart/form-data; boundary=b", body)
				if err != nil {
					b.Fatal(err)
				}
				resp.Body.Close()
				wantEqual(b, "status", resp.StatusCode, http.StatusOK)
			}
			b.ReportMetric(before, "peak-before-MiB")
			b.ReportMetric(peakMemory(b, gatebot.PID()), "peak-after-MiB")
		})
	}
}

func peakMemory(b *testing.B, pid int) (mebibytes float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	if _, err := fmt.Sscan(peak, &kibibytes); err != nil {
		b.Skip("this needs Linux's /proc")
	}
	return kibibytes / 1024
}
