package e2e_test

import (
	"testing"
	"time"

	"gatebot/internal/testing/e2e/rig"
)

// BenchmarkQuietChat times a tag from the platform to its agent, first alone and
// then while another conversation floods a model that takes half a second.
func BenchmarkQuietChat(b *testing.B) {
	for _, way := range []string{"bridge", "proxy"} {
		b.Run("telegram/"+way, func(b *testing.B) { timeQuietChat(b, rig.NewTelegram(b), way) })
		b.Run("discord/"+way, func(b *testing.B) { timeQuietChat(b, rig.NewDiscord(b), way) })
	}
}

func timeQuietChat(b *testing.B, platform rig.Platform, way string) {
	const tags = 300
	model, agent := rig.NewModel(b), rig.NewAgent(b)
	model.Delay.Store(int64(500 * time.Millisecond))
	config := `allow = ["*"]` + "\n" + `gate.settle = "0s"` + model.Config("30s") + platform.Config()
	gatebot, main := rig.New(b, config+agent.Config("main")), &agent.Responder
	if way == "proxy" {
		gatebot.Configure(config + rig.ProxyConfig)
		main = &rig.NewAssistant(b, platform, gatebot).Responder
	}
	woken := make(chan time.Time, 1)
	main.Answer(func(rig.Wake) string {
		woken <- time.Now()
		return ""
	})
	gatebot.Start()
	platform.WaitListening()
	busy := platform.NewTopic()
	tag := func() time.Duration {
		time.Sleep(20 * time.Millisecond)
		start := time.Now()
		platform.Post(rig.Message{From: lera, Text: rig.Tag + " hello"})
		return (<-woken).Sub(start)
	}
	tag()

	var alone, beside []time.Duration
	for range tags {
		alone = append(alone, tag())
	}
	for range tags {
		platform.Post(rig.Message{From: boris, Topic: busy, Text: "chatter"})
		beside = append(beside, tag())
	}
	if asked := len(model.Requests()); asked < 5 || asked > tags/2 {
		b.Fatalf("the model was asked %d times, so it was not flooded", asked)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(rig.Percentile(alone, 99), "alone-p99-ms")
	b.ReportMetric(rig.Percentile(beside, 99), "flooded-p99-ms")
	b.ReportMetric(rig.Percentile(beside, 99)/rig.Percentile(alone, 99), "x-alone")
}
