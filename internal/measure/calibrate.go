package measure

import (
	"errors"
	"math"
	"slices"

	"gatebot/gate"
	"gatebot/internal/replay"
)

// A Sample holds the labelled messages of a replay, to try thresholds on. The
// zero value is ready for Add.
type Sample struct {
	cases []sampled
	// Unavailable counts the labelled messages left out for want of a decision.
	Unavailable int
}

type sampled struct {
	needed bool
	// scores is nil if a rule decided, and then passed says how.
	scores *gate.Scores
	passed bool
}

func (c sampled) passes(t gate.Thresholds) bool {
	if c.scores == nil {
		return c.passed
	}
	return c.scores.Reply >= t.Reply && c.scores.NotForBot < t.NotForBot
}

// SamplePolicy returns p such that each message gets a score of its own, and no
// verdict depends on how the thresholds judged an earlier one.
func SamplePolicy(p gate.Policy) gate.Policy {
	p.Mode, p.Settle, p.UninvitedPerHour = gate.ModeGate, 0, 0
	return p
}

// Add takes one step of a replay that ran under SamplePolicy.
func (s *Sample) Add(step replay.Step) {
	if step.Own() || step.Label == "" {
		return
	}
	c := sampled{needed: step.Label != gate.NotForBot, passed: step.Verdict.Passed()}
	switch step.Verdict.Reason {
	case gate.ReasonUnavailable:
		s.Unavailable++
		return
	case gate.ReasonNeedsReply, gate.ReasonNoReplyNeeded, gate.ReasonNotForBot:
		c.scores = step.Verdict.Scores
	}
	s.cases = append(s.cases, c)
}

// An Outcome is what a pair of thresholds gives on the sample.
type Outcome struct {
	Reply     float64 `json:"reply_threshold"`
	NotForBot float64 `json:"not_for_bot_threshold"`
	Heard     Share   `json:"heard"`
	Muted     Share   `json:"muted"`
}

// Try returns the outcome of t.
func (s *Sample) Try(t gate.Thresholds) Outcome {
	o := Outcome{Reply: t.Reply, NotForBot: t.NotForBot}
	for _, c := range s.cases {
		if c.needed {
			o.Heard.add(c.passes(t))
		} else {
			o.Muted.add(!c.passes(t))
		}
	}
	return o
}

// Calibrate returns the thresholds that mute the most while new messages like
// these can be expected to be heard at the wanted rate. Where the sample cannot
// tell two thresholds apart, it stays near current.
func (s *Sample) Calibrate(wanted float64, current gate.Thresholds) (gate.Thresholds, error) {
	var requests []float64
	needed, lost, others := 0, 0, 0
	for _, c := range s.cases {
		switch {
		case !c.needed:
			others++
			continue
		case c.scores != nil:
			requests = append(requests, c.scores.Reply)
		case !c.passed:
			lost++
		}
		needed++
	}
	if len(requests) == 0 {
		return current, errors.New("the model judged no message that needs a reply; label some requests that do not tag, name or answer the assistant")
	}
	if others == 0 {
		return current, errors.New("every labelled message needs a reply; label some chatter with no as well")
	}
	slices.Sort(requests)

	// A new request is as likely to fall in any of the needed+1 gaps between
	// those seen, so a threshold at the k-th lowest misses k/(needed+1) of them.
	k := int((1-wanted)*float64(needed+1) + 1e-9)
	lowestHeard := requests[min(max(k-1-lost, 0), len(requests)-1)]

	highestMuted, highestDoubt := math.Inf(-1), 0.0
	for _, c := range s.cases {
		switch {
		case c.scores == nil:
		case !c.needed && c.scores.Reply < lowestHeard:
			highestMuted = max(highestMuted, c.scores.Reply)
		case c.needed && c.scores.Reply >= lowestHeard:
			highestDoubt = max(highestDoubt, c.scores.NotForBot)
		}
	}
	t := current
	if t.Reply <= highestMuted || t.Reply > lowestHeard {
		t.Reply = between(max(highestMuted, 0), lowestHeard)
	}
	if t.NotForBot <= highestDoubt {
		t.NotForBot = between(highestDoubt, 1)
	}
	return t, nil
}

// between returns a short decimal near the middle of (low, high].
func between(low, high float64) float64 {
	middle := (low + high) / 2
	for scale := 100.0; scale < 1e15; scale *= 10 {
		if x := math.Round(middle*scale) / scale; low < x && x <= high {
			return x
		}
	}
	return high
}
