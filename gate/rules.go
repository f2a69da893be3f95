package gate

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/decision"
)

// rules is the verdict table. The first rule that fits decides, and a message
// that fits none goes to the model.
var rules = []func(*trial) (Verdict, bool){
	(*trial).notAllowed,
	(*trial).otherBot,
	(*trial).control,
	(*trial).edit,
	(*trial).direct,
	(*trial).continuation,
	(*trial).mentionOnly,
	(*trial).gateOff,
	(*trial).never,
	(*trial).followUp,
	(*trial).stale,
	(*trial).noText,
}

// A trial is the judging of one message.
type trial struct {
	ctx  context.Context
	gate *Gate
	Input
	// message is the message, or an album merged into one.
	message channels.Message
	// mode is the one being tried, as shadow mode tries two.
	mode Mode

	// The model is asked once at most.
	asked   bool
	scores  *Scores
	failure *decision.Unavailable
}

func newTrial(ctx context.Context, g *Gate, in Input) *trial {
	m := in.Messages[0]
	for _, part := range in.Messages[1:] {
		m.Text = strings.TrimSpace(m.Text + "\n" + part.Text)
		m.Media = slices.Concat(m.Media, part.Media)
		m.Mentions = slices.Concat(m.Mentions, part.Mentions)
		m.Tagged = m.Tagged || part.Tagged
		if m.ReplyTo == nil {
			m.ReplyTo = part.ReplyTo
		}
		if m.Command == nil {
			m.Command = part.Command
		}
	}
	t := &trial{ctx: ctx, gate: g, Input: in, message: m}
	if q := m.ReplyTo; q != nil && q.Sender == (channels.Sender{}) {
		if e := t.find(q.ID); e != nil {
			t.message.ReplyTo = &channels.Quote{ID: q.ID, Sender: e.Message.Sender, Text: e.Message.Words(), Media: e.Message.Media}
		}
	}
	return t
}

func (t *trial) decide(mode Mode, h History) Verdict {
	t.mode, t.History = mode, h
	for _, rule := range rules {
		if v, ok := rule(t); ok {
			if v.Passed() && t.gate.config.AlwaysAsk && v.Reason != ReasonGateOff {
				t.ask()
				v = t.withAnswer(v)
			}
			return v
		}
	}
	return t.withAnswer(t.byModel())
}

func drop(r Reason) Verdict { return Verdict{Action: Drop, Reason: r} }

func (t *trial) notAllowed() (Verdict, bool) {
	return drop(ReasonNotAllowed), !t.Policy.Allowed
}

func (t *trial) otherBot() (Verdict, bool) {
	if t.message.Sender.Role == channels.Person {
		return Verdict{}, false
	}
	admitted := t.message.Sender.Role == channels.Bot && t.Policy.AdmitBots &&
		t.message.Tagged && t.History.botStreak() < maxBotStreak
	return drop(ReasonBot), !admitted
}

func (t *trial) control() (Verdict, bool) {
	c := t.message.Command
	return drop(ReasonControl), c != nil && c.Name == "gate" && !c.Foreign
}

func (t *trial) edit() (Verdict, bool) {
	m := t.message
	if m.Edited.IsZero() {
		return Verdict{}, false
	}
	// Telegram reports edits that change nothing. An old message that we know
	// nothing of may well have been answered.
	spent := t.tooOld()
	if original := t.find(m.ID); original != nil {
		spent = original.Verdict.Passed()
	}
	return drop(ReasonEdit), spent || !t.addressed()
}

func (t *trial) direct() (Verdict, bool) {
	if !t.addressed() {
		return Verdict{}, false
	}
	if t.repliesToAssistant() {
		return t.sendTo(t.parentAgent(), ReasonDirect), true
	}
	if len(t.Policy.Routes) == 0 || t.needsDefault() || onlyAddress(t.message.Words(), t.Policy.Names) {
		return t.sendTo(t.Policy.Default, ReasonDirect), true
	}
	t.ask()
	return t.withAnswer(t.sendByLabel(ReasonDirect)), true
}

// continuation gives the rest of a thought the verdict of its start.
func (t *trial) continuation() (Verdict, bool) {
	i := t.History.lastFrom(t.isSender)
	if i < 0 || !t.History[i].Verdict.Passed() {
		return Verdict{}, false
	}
	last := t.History[i]
	lateAlbumPart := t.message.Album != "" && t.message.Album == last.Message.Album
	if !lateAlbumPart && (t.toSomeoneElse() || !t.withinSettle(i)) {
		return Verdict{}, false
	}
	v := t.sendTo(last.Verdict.Agent, last.Verdict.Reason)
	switch _, exists := t.Policy.Agents[last.Verdict.Agent]; {
	// A proxied assistant has been told to ignore the start, so the thought cannot move to it.
	case v.Agent == last.Verdict.Agent, exists && t.Policy.Agents[v.Agent].Proxied:
		v.Action, v.Agent = last.Verdict.Action, last.Verdict.Agent
	default:
		v.TakenFrom = last.Verdict.Agent
	}
	if v.Reason == ReasonUnavailable {
		v.Cause = last.Verdict.Cause
	}
	v.Joined = true
	return v, true
}

// withinSettle reports whether the message is close enough to the sender's
// last, at History[i], and to the one that began that thought.
func (t *trial) withinSettle(i int) bool {
	now, settle := t.moment(), t.Policy.Settle
	if settle <= 0 || now.IsZero() || now.Sub(t.History[i].moment()).Abs() > settle {
		return false
	}
	for t.History[i].Verdict.Joined {
		before := t.History[:i].lastFrom(t.isSender)
		if before < 0 {
			break
		}
		i = before
	}
	return now.Sub(t.History[i].moment()) <= 3*settle
}

func (t *trial) mentionOnly() (Verdict, bool) {
	return drop(ReasonMentionOnly), t.mode == ModeMention || t.Muted
}

func (t *trial) gateOff() (Verdict, bool) {
	return t.sendTo(t.Policy.Default, ReasonGateOff), t.mode == ModeOff || t.Policy.Model == ""
}

func (t *trial) never() (Verdict, bool) {
	c := t.message.Command
	return drop(ReasonRule), c != nil && c.Foreign || t.matches(t.Policy.Never)
}

// followUpWindow is how long the assistant's question stays open.
const followUpWindow = 2 * time.Minute

func (t *trial) followUp() (Verdict, bool) {
	h := t.History
	i := h.lastFrom(func(s channels.Sender) bool { return s.Role == channels.Assistant })
	if i < 0 || t.toSomeoneElse() || h.lastFrom(t.isSender) > i {
		return Verdict{}, false
	}
	if t.moment().Sub(h[i].moment()).Abs() >= followUpWindow || !endsInQuestion(h[i].Message.Text) {
		return Verdict{}, false
	}
	if asked := h.answered(i); asked == nil || !t.isSender(asked.Message.Sender) {
		return Verdict{}, false
	}
	return t.sendTo(h.author(i), ReasonFollowUp), true
}

func (t *trial) stale() (Verdict, bool) {
	return drop(ReasonStale), t.tooOld()
}

func (t *trial) noText() (Verdict, bool) {
	untranscribed := t.Fault != nil && t.hasMedia(channels.Voice)
	if t.hasWords() || untranscribed {
		return Verdict{}, false
	}
	if slices.ContainsFunc(t.Policy.ForwardMedia, t.hasMedia) {
		return t.sendTo(t.Policy.Default, ReasonNoText), true
	}
	return drop(ReasonNoText), true
}

// byModel is the end of the table: the rows that need the model's answer.
func (t *trial) byModel() Verdict {
	t.ask()
	s := t.scores
	if s == nil {
		return t.sendTo(t.Policy.Default, ReasonUnavailable)
	}
	limits := t.gate.Thresholds(s.Model, t.Policy)
	switch hourly := t.Policy.UninvitedPerHour; {
	case s.Reply < limits.Reply:
		return drop(ReasonNoReplyNeeded)
	case s.NotForBot >= limits.NotForBot:
		return drop(ReasonNotForBot)
	case hourly > 0 && t.Uninvited >= hourly:
		return drop(ReasonCapped)
	}
	return t.sendByLabel(ReasonNeedsReply)
}

func (t *trial) tooOld() bool {
	sent := t.message.Time
	return t.Policy.MaxAge > 0 && !sent.IsZero() && t.Arrived.Sub(sent) > t.Policy.MaxAge
}

func (t *trial) moment() time.Time {
	return (&Entry{Message: t.message, Arrived: t.Arrived}).moment()
}

func (t *trial) isSender(s channels.Sender) bool {
	return s.ID == t.message.Sender.ID && s.Role == t.message.Sender.Role
}

func (t *trial) hasWords() bool { return strings.TrimSpace(t.message.Words()) != "" }

func (t *trial) hasMedia(kind channels.MediaKind) bool {
	return slices.ContainsFunc(t.message.Media, func(m channels.Media) bool { return m.Kind == kind })
}

func (t *trial) matches(patterns []*regexp.Regexp) bool {
	words := t.message.Words()
	return slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(words) })
}

// find returns an earlier message of this chat, or nil.
func (t *trial) find(id string) *Entry {
	if e := t.History.Find(t.message.Chat, id); e != nil {
		return e
	}
	if t.Earlier != nil && t.Earlier.Message.ID == id {
		return t.Earlier
	}
	return nil
}
