package web

import (
	"context"
	"math"
	"net/http"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/offline/measure"
	"gatebot/internal/owner/explain"
)

const (
	// sliderSteps is how many parts the slider's range has.
	sliderSteps = 100
	// sliderReach is how many recent messages the slider is tried on.
	sliderReach = 2000
)

// A tuning is all that the slider needs, so that moving it takes no request.
type tuning struct {
	Model string `json:"model"`
	// Section is the part of the config that holds such a threshold.
	Section string          `json:"section"`
	Current measure.Outcome `json:"current"`
	// Curve is what each place of the slider gives on the owner's labels.
	Curve []measure.Outcome `json:"curve"`
	// Scored holds the recent messages that the reply threshold decides, newest first.
	Scored []scoredView `json:"scored"`

	limits gate.Thresholds
}

type scoredView struct {
	Seq    int64      `json:"seq"`
	Text   string     `json:"text"`
	PReply float64    `json:"p_reply"`
	Label  gate.Label `json:"label,omitempty"`
}

// thresholds works on the stored scores, and asks no model.
func (s *server) thresholds(r *http.Request) (any, error) {
	ctx, conversation := r.Context(), r.URL.Query().Get("chat")
	chat, err := s.chat(ctx, conversation)
	if err != nil {
		return nil, err
	}
	t := &tuning{Section: "[gate]", Scored: []scoredView{}}
	if t.Model, t.limits = s.limits(chat); conversation != "" {
		t.Section = `[chats."` + chat.Key() + `"]`
	}
	labels, err := s.addCurve(ctx, t, conversation)
	if err != nil {
		return nil, err
	}
	for record, err := range s.Store.Backward(ctx, conversation, math.MaxInt64, 0, sliderReach) {
		if err != nil {
			return nil, err
		}
		m, v := record.Event.Message, explain.Own(record.Verdict)
		if measure.ByThresholds(v) && s.bearsOn(t, m.Chat, v) && v.Scores.NotForBot < t.limits.NotForBot {
			t.Scored = append(t.Scored, scoredView{record.Seq, explain.OneLine(m.Words(), 120), v.Scores.Reply, labels[record.Seq]})
		}
	}
	return t, nil
}

// addCurve returns the labels that it drew the curve from, by Seq.
func (s *server) addCurve(ctx context.Context, t *tuning, conversation string) (map[int64]gate.Label, error) {
	var sample measure.Sample
	labels := map[int64]gate.Label{}
	for l, err := range s.Store.Labels(ctx) {
		if err != nil {
			return nil, err
		}
		if v := explain.Own(l.Entry.Verdict); (conversation == "" || conversation == l.Conversation) && s.bearsOn(t, l.Entry.Message.Chat, v) {
			sample.AddVerdict(l.Label, v)
			labels[l.Entry.Seq] = l.Label
		}
	}
	t.Current = sample.Try(t.limits)
	for step := range sliderSteps + 1 {
		t.Curve = append(t.Curve, sample.Try(gate.Thresholds{Reply: float64(step) / sliderSteps, NotForBot: t.limits.NotForBot}))
	}
	return labels, nil
}

// bearsOn leaves out other models' scores, chats with thresholds of their own,
// and verdicts from while the gate was not deciding.
func (s *server) bearsOn(t *tuning, chat channels.Chat, v gate.Verdict) bool {
	model, limits := s.limits(chat)
	return model == t.Model && limits == t.limits && (!measure.ByThresholds(v) || v.Scores.Model == model) &&
		v.Reason != gate.ReasonMentionOnly && v.Reason != gate.ReasonGateOff
}

func (s *server) limits(chat channels.Chat) (model string, limits gate.Thresholds) {
	policy := s.Pipeline.Policy(chat)
	return policy.Model, s.Pipeline.Settings().Gate.Thresholds(policy.Model, policy)
}
