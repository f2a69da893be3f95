package e2e_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gatebot/internal/testing/e2e/rig"
)

// An exchange times the i-th message to a client, and the client's answer.
type exchange func(i int) (in, out time.Duration)

// compareLatency has a direct and a proxied client take turns, and checks that the model judged every message.
func compareLatency(b *testing.B, gatebot *rig.Gatebot, direct, proxied exchange) {
	times := map[string][]time.Duration{}
	record := func(way string, in, out time.Duration) {
		times["in-"+way], times["out-"+way] = append(times["in-"+way], in), append(times["out-"+way], out)
	}
	for i := 0; b.Loop(); i++ {
		in, out := direct(i)
		record("direct", in, out)
		in, out = proxied(i)
		record("proxied", in, out)
	}

	b.ReportMetric(0, "ns/op") // mostly pauses
	for name, times := range times {
		for _, p := range []int{50, 99} {
			b.ReportMetric(rig.Percentile(times, p), fmt.Sprintf("%s-p%d-ms", name, p))
		}
	}
	rig.Until(b, "every verdict", func() bool { return len(gatebot.Verdicts("")) == b.N })
	wantEqual(b, "verdicts by the model", strings.Count(gatebot.Log(), `"p_reply"`), b.N)
}
