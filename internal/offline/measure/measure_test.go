package measure

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/offline/replay"
	"gatebot/internal/offline/transcript"
)

var usual = gate.Thresholds{Reply: 0.2, NotForBot: 0.9}

func step(label gate.Label, v gate.Verdict) replay.Step {
	return replay.Step{Record: transcript.Record{Label: label}, Verdict: v}
}

// scored is a message that the model alone decided, under the usual thresholds.
func scored(label gate.Label, reply float64) replay.Step {
	v := gate.Verdict{Action: gate.Forward, Reason: gate.ReasonNeedsReply, Scores: &gate.Scores{Reply: reply, QuickFact: 1}}
	if reply < usual.Reply {
		v.Action, v.Reason = gate.Drop, gate.ReasonNoReplyNeeded
	}
	return step(label, v)
}

func TestWilsonInterval(t *testing.T) {
	for share, want := range map[Share]string{
		{81, 263}: "30.8% (25-37) 81/263", {0, 20}: "0.0% (0-17) 0/20", {20, 20}: "100.0% (83-100) 20/20", {}: "-",
	} {
		if got := share.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	n := needed(0.95)
	enough, _ := Share{n, n}.Interval()
	tooFew, _ := Share{n - 1, n - 1}.Interval()
	if enough < 0.95 || tooFew >= 0.95 {
		t.Errorf("%d messages prove %v, and one fewer %v", n, enough, tooFew)
	}
}

func TestReport(t *testing.T) {
	r := Report{Model: "m", Keep: 1}
	for _, s := range []replay.Step{
		step(gate.QuickFact, gate.Verdict{Action: gate.Forward, Reason: gate.ReasonDirect}),
		scored(gate.QuickFact, 0.9), scored(gate.AgentTeam, 0.8), scored(transcript.NeedsReply, 0.1), scored(gate.QuickFact, 0.01),
		scored(gate.NotForBot, 0.05), scored(gate.NotForBot, 0.7), scored("", 0.05),
		step(gate.NotForBot, gate.Verdict{Action: gate.Forward, Reason: gate.ReasonUnavailable, Cause: decision.Deadline}),
		{Record: transcript.Record{Label: gate.NotForBot, Message: channels.Message{Sender: channels.Sender{Role: channels.Assistant}}}},
	} {
		r.Add(s)
	}
	want := Figures{
		All:        Rates{Heard: Share{3, 5}, Muted: Share{1, 3}, Route: Share{1, 2}},
		Untagged:   Rates{Heard: Share{2, 4}, Muted: Share{1, 3}, Route: Share{1, 2}},
		CallsSaved: Share{4, 9}, WrongWakes: Share{2, 8},
	}
	if r.Figures != want || r.MentionOnly.All != (Rates{Heard: Share{1, 5}, Muted: Share{3, 3}}) {
		t.Errorf("got %+v beside %+v", r.Figures, r.MentionOnly)
	}
	if len(r.Missed) != 1 || *r.Missed[0].PReply != 0.01 || len(r.Woken) != 1 || *r.Woken[0].PReply != 0.7 {
		t.Errorf("the worst are %+v and %+v", r.Missed, r.Woken)
	}
	var text strings.Builder
	if err := WriteReports(&text, []*Report{&r}); err != nil || !strings.Contains(text.String(), "m gave no decision on 1: the model took too long") {
		t.Errorf("got %v and\n%s", err, &text)
	}
}

func sample(requests, chatter []float64) *Sample {
	var s Sample
	for _, p := range requests {
		s.Add(scored(gate.QuickFact, p))
	}
	for _, p := range chatter {
		s.Add(scored(gate.NotForBot, p))
	}
	return &s
}

func TestCalibrateOnAFewMessages(t *testing.T) {
	for _, c := range []struct {
		requests, chatter []float64
		want              float64
	}{
		{[]float64{0.1, 0.9}, []float64{0.02, 0.5}, 0.06},
		{[]float64{0.8, 0.9}, []float64{0.02, 0.6}, usual.Reply}, // two requests cannot justify a rise
		{slices.Repeat([]float64{0.8}, 14), []float64{0.02, 0.4, 0.7}, 0.5},
		{slices.Repeat([]float64{0.8}, 19), []float64{0.02, 0.4, 0.7}, 0.75},
		{[]float64{0.8, 0.9}, []float64{0.02}, usual.Reply},
	} {
		got, err := sample(c.requests, c.chatter).Calibrate("m", 0.95, usual)
		if err != nil || got.Reply != c.want || got.Heard.Rate() != 1 {
			t.Fatalf("got %+v, %v; want %v", got, err, c.want)
		}
		if caveats := strings.Join(got.caveats(), " "); !strings.Contains(caveats, "So few requests") || !strings.Contains(caveats, "at least 73") {
			t.Errorf("got %s", caveats)
		}
	}
}

func TestCalibratedRateHoldsOnNewMessages(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	uniform := func(n int) (scores []float64) {
		for range n {
			scores = append(scores, random.Float64())
		}
		return scores
	}
	const trials = 1000
	heard := 0.0
	for range trials {
		c, err := sample(uniform(29), uniform(200)).Calibrate("m", 0.9, usual)
		if err != nil {
			t.Fatal(err)
		}
		heard += (1 - c.Reply) / trials
	}
	if heard < 0.895 || heard > 0.915 {
		t.Errorf("%.3f of new requests are heard", heard)
	}
}

func TestCalibrateNeedsBothKinds(t *testing.T) {
	for want, s := range map[string]*Sample{
		"label some requests": sample(nil, []float64{0.1}),
		"label some chatter":  sample([]float64{0.9}, nil),
		"gave no decision":    {unavailable: 3},
	} {
		if _, err := s.Calibrate("m", 0.95, usual); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
