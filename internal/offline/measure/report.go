package measure

import (
	"cmp"
	"slices"

	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/offline/replay"
)

// Figures say how one way of gating did.
type Figures struct {
	All Rates `json:"all"`
	// Untagged leaves out direct messages, which any gate hears.
	Untagged Rates `json:"untagged"`
	// CallsSaved is the share of all messages, labelled or not, that start no turn.
	CallsSaved Share `json:"calls_saved"`
	// WrongWakes is the share of the labelled messages that start a turn in vain.
	WrongWakes Share `json:"wrong_wakes"`
}

// Rates are the figures for one set of labelled messages.
type Rates struct {
	Heard Share `json:"heard"`
	Muted Share `json:"muted"`
	// Route is how often the model agreed with a label of quick_fact or
	// agent_team, among the heard messages that it scored.
	Route Share `json:"route"`
}

// A Report is the outcome of one replay. The zero value is ready for Add.
type Report struct {
	Model    string `json:"model"`
	Messages int    `json:"messages"`
	Labelled int    `json:"labelled"`
	Figures
	// MentionOnly is what passing direct messages alone would have given.
	MentionOnly Figures `json:"mention_only"`
	// Unavailable counts the messages that passed for want of a decision. They
	// are in the figures, as that is what the agent would have got.
	Unavailable map[decision.Cause]int `json:"unavailable,omitempty"`
	// Missed and Woken are the mistakes that the model was surest of, worst first.
	Missed []Mistake `json:"missed,omitempty"`
	Woken  []Mistake `json:"woken,omitempty"`
	// Routing is nil unless some messages say which agent should get them.
	Routing *Routing `json:"routing,omitempty"`
	// Keep is how many mistakes of each kind to hold.
	Keep int `json:"-"`
	// picked says that some labels are corrections, and so no fair sample of the chat.
	picked bool
}

// A Mistake is a message whose verdict goes against its label.
type Mistake struct {
	Chat   string      `json:"chat"`
	ID     string      `json:"id"`
	File   string      `json:"file,omitempty"`
	Line   int         `json:"line,omitempty"`
	Text   string      `json:"text"`
	Label  gate.Label  `json:"label"`
	Reason gate.Reason `json:"reason"`
	PReply *float64    `json:"p_reply,omitempty"`
	// Agent got a misrouted message, which was for WantedAgent.
	Agent       string `json:"agent,omitempty"`
	WantedAgent string `json:"wanted_agent,omitempty"`
	// badness is 1 for a rule, which no threshold can mend.
	badness float64
}

// Add counts one step.
func (r *Report) Add(step replay.Step) {
	v := step.Verdict
	if step.Own() || v.Reason == gate.ReasonEdit { // an edit's label is counted with its original
		return
	}
	r.Messages++
	if v.Reason == gate.ReasonUnavailable {
		if r.Unavailable == nil {
			r.Unavailable = map[decision.Cause]int{}
		}
		r.Unavailable[v.Cause]++
	}
	direct := v.Reason == gate.ReasonDirect
	baseline := gate.Verdict{Action: gate.Drop}
	if direct {
		baseline = gate.Verdict{Action: gate.Forward, Joined: v.Joined}
	}
	r.add(step.Label, v, direct)
	r.MentionOnly.add(step.Label, baseline, direct)

	if hasRoute(step) {
		r.Routing = cmp.Or(r.Routing, &Routing{})
		r.Routing.add(step, r.Keep)
	}
	if step.Label == "" {
		return
	}
	r.Labelled++
	r.picked = r.picked || step.Context != nil
	switch needed := step.Label != gate.NotForBot; {
	case needed && !v.Passed():
		r.Missed = keepWorst(r.Missed, mistake(step), r.Keep)
	case !needed && v.Passed():
		r.Woken = keepWorst(r.Woken, mistake(step), r.Keep)
	}
}

func (f *Figures) add(label gate.Label, v gate.Verdict, direct bool) {
	wakes := v.Passed() && !v.Joined
	f.CallsSaved.add(!wakes)
	if label == "" {
		return
	}
	f.WrongWakes.add(wakes && label == gate.NotForBot)
	f.All.add(label, v)
	if !direct {
		f.Untagged.add(label, v)
	}
}

func (r *Rates) add(label gate.Label, v gate.Verdict) {
	if label == gate.NotForBot {
		r.Muted.add(!v.Passed())
		return
	}
	r.Heard.add(v.Passed())
	if v.Passed() && v.Scores != nil && (label == gate.QuickFact || label == gate.AgentTeam) {
		r.Route.add(v.Label() == label)
	}
}

func mistake(step replay.Step) Mistake {
	m, v := step.Message, step.Verdict
	out := Mistake{
		Chat: m.Chat.Key(), ID: m.ID, File: step.File, Line: step.Line,
		Text: m.Words(), Label: step.Label, Reason: v.Reason, badness: 1,
	}
	if v.Reason == gate.ReasonUnavailable {
		out.badness = 0 // counted apart, and no judgement at all
	}
	if s := v.Scores; s != nil {
		out.PReply, out.badness = new(round(s.Reply)), s.Reply
		if !v.Passed() {
			out.badness = 1 - s.Reply
		}
	}
	return out
}

func keepWorst(worst []Mistake, m Mistake, n int) []Mistake {
	worst = append(worst, m)
	slices.SortStableFunc(worst, func(a, b Mistake) int { return cmp.Compare(b.badness, a.badness) })
	return worst[:min(len(worst), n)]
}
