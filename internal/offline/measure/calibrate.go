package measure

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gatebot/gate"
	"gatebot/internal/offline/replay"
)

// A Sample holds the labelled messages of a replay, to try thresholds on. The
// zero value is ready for Add.
type Sample struct {
	cases                 []sampled
	unavailable, ruledOut int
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
	p.Wait, p.OnlyOnSubject = 0, false
	return p
}

// Add takes one step of a replay that ran under SamplePolicy.
func (s *Sample) Add(step replay.Step) {
	switch v := step.Verdict; {
	case step.Own() || step.Label == "":
	case ByThresholds(v) && v.Scores.Model != step.Input.Policy.Model:
		s.unavailable++ // the fallback answered, and the config's thresholds are not for it
	default:
		s.AddVerdict(step.Label, v)
	}
}

// AddVerdict takes one labelled message's verdict. A request that no threshold
// could let through is only counted.
func (s *Sample) AddVerdict(label gate.Label, v gate.Verdict) {
	switch {
	case v.Reason == gate.ReasonEdit: // its original has the label
		return
	case v.Reason == gate.ReasonUnavailable:
		s.unavailable++
		return
	case label != gate.NotForBot && !v.Passed() && !ByThresholds(v):
		s.ruledOut++
		return
	}
	c := sampled{needed: label != gate.NotForBot, passed: v.Passed()}
	if ByThresholds(v) {
		c.scores = v.Scores
	}
	s.cases = append(s.cases, c)
}

// ByThresholds reports whether other thresholds could have given another verdict.
func ByThresholds(v gate.Verdict) bool {
	byOwnRule := v.Limits != nil && (v.Limits.Lowered != "" || v.Limits.Remark)
	return v.Scores != nil && !byOwnRule && (v.Reason == gate.ReasonNeedsReply || v.Reason == gate.ReasonNoReplyNeeded || v.Reason == gate.ReasonNotForBot)
}

// An Outcome is what a pair of thresholds gives on the sample.
type Outcome struct {
	Reply     float64 `json:"reply_threshold"`
	NotForBot float64 `json:"not_for_bot_threshold"`
	Heard     Share   `json:"heard"`
	Muted     Share   `json:"muted"`
}

// Try returns what t gives on the sample.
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

// A Calibration is a choice of thresholds, and what it rests on.
type Calibration struct {
	Model  string  `json:"model"`
	Wanted float64 `json:"wanted_heard"`
	Outcome
	// Current is the outcome of the thresholds that are in force.
	Current Outcome `json:"current"`
	// Unavailable counts the labelled messages left out for want of a decision.
	Unavailable int `json:"unavailable"`
	// RuledOut counts the requests left out because a rule drops them at any threshold.
	RuledOut int `json:"ruled_out"`
}

// Calibrate picks the thresholds that mute the most while new messages like
// these can be expected to be heard at the wanted rate. Where the sample cannot
// tell two thresholds apart, it keeps the current one.
func (s *Sample) Calibrate(model string, wanted float64, current gate.Thresholds) (*Calibration, error) {
	var requests []float64
	for _, c := range s.cases {
		if c.needed && c.scores != nil {
			requests = append(requests, c.scores.Reply)
		}
	}
	now := s.Try(current)
	switch {
	case len(requests) == 0 && s.unavailable > 0:
		return nil, fmt.Errorf("the model gave no decision on %d labelled messages, and scored none that needs a reply; gatebot doctor checks the model", s.unavailable)
	case len(requests) == 0:
		return nil, errors.New("no model judged a message that needs a reply; label some requests that do not tag, name or answer the assistant")
	case now.Muted.Total == 0:
		return nil, errors.New("every labelled message needs a reply; label some chatter with no as well")
	}
	slices.Sort(requests)

	// A new request is as likely to fall in any of the n+1 gaps between the n
	// seen, so a threshold at the k-th lowest misses k/(n+1) of them.
	k := (1-wanted)*float64(now.Heard.Total+1) + 1e-9
	lowestHeard := requests[min(max(int(k)-1, 0), len(requests)-1)]
	if k < 1 {
		// Even the lowest gap holds too many, so a rise goes only that part of the way.
		lowestHeard = max(k*lowestHeard, min(current.Reply, lowestHeard))
	}
	chosen := s.Try(s.hearing(lowestHeard, current))
	return &Calibration{Model: model, Wanted: wanted, Outcome: chosen, Current: now, Unavailable: s.unavailable, RuledOut: s.ruledOut}, nil
}

// hearing moves t until it passes every request that scored lowestHeard or more,
// and drops all the chatter that scored less.
func (s *Sample) hearing(lowestHeard float64, t gate.Thresholds) gate.Thresholds {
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
	if t.Reply <= highestMuted || t.Reply > lowestHeard {
		t.Reply = between(max(highestMuted, 0), lowestHeard)
	}
	if t.NotForBot <= highestDoubt {
		t.NotForBot = between(highestDoubt, 1)
	}
	return t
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
