package gate

import (
	"slices"
	"time"

	"gatebot/gate/internal/phrase"
)

// followUpWindow is how long the assistant's post stays open to its asker's next message.
const followUpWindow = 2 * time.Minute

// An exchange is the assistant's last post, and the message that it answered.
type exchange struct {
	post, asked *Entry
	agent       string
}

// ongoing returns the exchange that the message comes next in, or nil.
func (t *trial) ongoing() *exchange {
	h := t.History
	i := h.lastFrom(isAssistant)
	if i < 0 || t.isForward() || t.toSomeoneElse() || t.moment().Sub(h[i].moment()).Abs() >= followUpWindow {
		return nil
	}
	spokeSince := slices.ContainsFunc(h[i+1:], func(e *Entry) bool { return t.isSender(e.Message.Sender) && !e.Message.Forwarded })
	asked := h.answered(i)
	if spokeSince || asked == nil || !t.isSender(asked.Message.Sender) {
		return nil
	}
	return &exchange{post: h[i], asked: asked, agent: h.author(i)}
}

// openQuestion returns the exchange whose question the message may answer, or nil.
func (t *trial) openQuestion() *exchange {
	x := t.ongoing()
	if x == nil || phrase.LeavesOpen(x.post.Message.Text) == phrase.NoQuestion ||
		phrase.IsExclamation(t.message.Words()) || t.callsPerson(x.post.Message.Text) {
		return nil
	}
	return x
}

// followUp passes the answer to the assistant's question. The model must agree
// if the rule passed the sender's last message too, since an assistant that
// always ends on a question would never be left alone; and if the question was
// only an offer, which the message does not plainly take up.
func (t *trial) followUp() (Verdict, bool) {
	x := t.openQuestion()
	if x == nil {
		return Verdict{}, false
	}
	post := x.post.Message.Text
	chained := x.asked.Verdict.Reason == ReasonFollowUp
	if !chained && (phrase.LeavesOpen(post) == phrase.Needed || phrase.TakesUp(post, t.message.Words())) {
		return t.sendBack(x.agent, ReasonFollowUp), true
	}
	switch t.ask(); {
	case t.scores == nil && t.failure == nil: // there are no words to judge
		return t.noText()
	case t.scores == nil:
		return t.withAnswer(t.sendBack(x.agent, ReasonUnavailable)), true
	}
	if reason := refusal(t.scores.Reply, t.scores.NotForBot, t.thresholds()); reason != "" {
		return t.withAnswer(drop(reason)), true
	}
	return t.withAnswer(t.sendBack(x.agent, ReasonFollowUp)), true
}
