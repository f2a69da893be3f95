package gate

import (
	"slices"
	"time"

	"gatebot/channels"
)

// maxBotStreak is how many tags from bots may pass before a person must speak.
const maxBotStreak = 3

func admittedBot(e *Entry) bool {
	return e.Message.Sender.Role == channels.Bot && e.Verdict.Passed()
}

// botStreak counts the bots' messages that passed since a person last spoke.
func (h History) botStreak() int {
	n := 0
	for _, e := range slices.Backward(h) {
		if e.Message.Sender.Role == channels.Person {
			break
		}
		if admittedBot(e) {
			n++
		}
	}
	return n
}

// A program behind a webhook looks just like a person behind a bridge, but it
// answers every post. So a run of exchanges with relayed senders alone has a
// budget, which quick ones use up twice as fast. A pause ends the run.
const (
	relayBudget = 12
	relayQuick  = 10 * time.Second
	relayPause  = 3 * time.Minute
)

// relayLoops reports whether a relayed message written now would be over that budget.
func (h History) relayLoops(now time.Time) bool {
	// answered is when the first relayed message passed after the post at hand.
	spent, answered := 0, now
	for _, e := range slices.Backward(h) {
		switch sender := e.Message.Sender; {
		case sender.Role == channels.Person && !sender.Relayed:
			return false
		case sender.Role == channels.Person && e.Verdict.Passed():
			answered = e.moment()
		case isAssistant(sender) && !answered.IsZero():
			took := answered.Sub(e.moment())
			if took >= relayPause {
				return false
			}
			if spent++; took < relayQuick {
				spent++
			}
			if answered = (time.Time{}); spent > relayBudget {
				return true
			}
		}
	}
	return false
}
