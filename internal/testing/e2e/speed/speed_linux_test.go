package speed_test

// Each benchmark is one long run, in which the contestants take turns so that
// the machine's moods hit both. Use -benchtime 1x.

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"gatebot/internal/testing/e2e/rig"
)

func BenchmarkRate(b *testing.B) {
	const chats, round, rounds = 1000, 10_000, 5
	relay := startRelay(b)
	gatebot, _ := startGatebot(b)
	var relayTime, gatebotTime time.Duration
	for range rounds {
		relayTime += relay.flood(chats, round)
		gatebotTime += gatebot.flood(chats, round)
	}
	b.ReportMetric(round*rounds/relayTime.Seconds(), "relay-msg/s")
	b.ReportMetric(round*rounds/gatebotTime.Seconds(), "gatebot-msg/s")
	b.ReportMetric(relayTime.Seconds()/gatebotTime.Seconds(), "of-relay")
	b.ReportMetric(float64(relay.cpu().Microseconds())/(round*rounds), "relay-cpu-µs/msg")
	b.ReportMetric(float64(gatebot.cpu().Microseconds())/(round*rounds), "gatebot-cpu-µs/msg")
	b.ReportMetric(gatebot.megabytes("VmHWM"), "peak-MB")
}

func BenchmarkLatency(b *testing.B) {
	relay := startRelay(b)
	gatebot, _ := startGatebot(b)
	sync := diskSync(b)
	var relayTimes, gatebotTimes, syncTimes []time.Duration
	for range 6 {
		relayTimes = append(relayTimes, hundredASecond(500, relay.ping)...)
		gatebotTimes = append(gatebotTimes, hundredASecond(500, gatebot.ping)...)
		syncTimes = append(syncTimes, hundredASecond(200, sync)...)
	}
	for name, times := range map[string][]time.Duration{"relay": relayTimes, "gatebot": gatebotTimes, "sync": syncTimes} {
		b.ReportMetric(rig.Percentile(times, 50), name+"-p50-ms")
		b.ReportMetric(rig.Percentile(times, 99), name+"-p99-ms")
	}
	b.ReportMetric(rig.Percentile(gatebotTimes, 99)/rig.Percentile(relayTimes, 99), "x-relay-p99")
}

func hundredASecond(n int, measure func() time.Duration) (times []time.Duration) {
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	for range n {
		<-ticker.C
		times = append(times, measure())
	}
	return times
}

// diskSync returns a function that times writing one page safely.
func diskSync(b *testing.B) func() time.Duration {
	f := create(b, "probe")
	return func() time.Duration {
		start := time.Now()
		_, err := f.WriteAt(make([]byte, 4096), 0)
		if err = errors.Join(err, f.Sync()); err != nil {
			b.Fatal(err)
		}
		return time.Since(start)
	}
}

func BenchmarkIdle(b *testing.B) {
	relay := startRelay(b)
	gatebot, daemon := startGatebot(b)
	gatebot.flood(1000, 20_000) // so that there is a database to open
	var starts []time.Duration
	for range 11 {
		daemon.Stop()
		start := time.Now()
		daemon.Start()
		starts = append(starts, time.Since(start))
	}
	gatebot.pid = daemon.PID()
	hundredASecond(20, gatebot.ping)
	hundredASecond(20, relay.ping)
	b.ReportMetric(rig.Percentile(starts, 50), "ready-ms")
	b.ReportMetric(gatebot.megabytes("VmRSS"), "gatebot-MB")
	b.ReportMetric(relay.megabytes("VmRSS"), "relay-MB")
}

// BenchmarkHangingAgent has 10,000 chats wait for an agent that does not answer.
func BenchmarkHangingAgent(b *testing.B) {
	const chats = 10_000
	gatebot, daemon := startGatebot(b)
	gatebot.thinking.Lock()
	for range chats {
		gatebot.say(chats)
	}
	rig.Until(b, "every turn to wait", func() bool {
		time.Sleep(100 * time.Millisecond)
		_, metrics := daemon.Get("/metrics")
		return strings.Contains(metrics, fmt.Sprint(`reason="needs-reply"} `, chats))
	})
	gatebot.thinking.Unlock()
	for range chats {
		<-gatebot.answered
	}
	b.ReportMetric(gatebot.megabytes("VmHWM"), "peak-MB")
}

// BenchmarkScale compares the processor time a message with that at 1,000 chats
// and 20,000 requests already stored.
func BenchmarkScale(b *testing.B) {
	const round, rounds = 5000, 4
	cases := []struct {
		name          string
		chats, stored int
		*subject
		cpu time.Duration
	}{
		{name: "base", chats: 1000, stored: 20_000},
		{name: "10x-chats", chats: 10_000, stored: 20_000},
		{name: "10x-history", chats: 1000, stored: 200_000},
	}
	for i, c := range cases {
		cases[i].subject, _ = startGatebot(b)
		cases[i].flood(c.chats, c.stored)
	}
	for range rounds {
		for i, c := range cases {
			before := c.subject.cpu()
			c.flood(c.chats, round)
			cases[i].cpu += c.subject.cpu() - before
		}
	}
	b.ReportMetric(float64(cases[0].cpu.Microseconds())/(round*rounds), "base-cpu-µs/msg")
	for _, c := range cases[1:] {
		b.ReportMetric(c.cpu.Seconds()/cases[0].cpu.Seconds(), c.name+"-x-cpu")
		b.ReportMetric(c.megabytes("VmHWM"), c.name+"-peak-MB")
	}
}
