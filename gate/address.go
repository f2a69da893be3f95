package gate

import (
	"cmp"
	"slices"

	"gatebot/channels"
	"gatebot/gate/internal/phrase"
)

// A naming is how a message uses the names of the assistant and its agents.
type naming struct {
	// address is the strongest use of any of them.
	address phrase.Address
	// agent is the one that the message calls by a name of its own, or "".
	agent string
}

func (t *trial) readNames() naming {
	var n naming
	for _, agent := range t.Policy.Specialists {
		if address := t.addresses(t.Policy.Agents[agent].Names); address > n.address {
			n = naming{address, agent}
		}
	}
	if n.address < phrase.Likely {
		n.agent = ""
	}
	n.address = max(n.address, t.addresses(t.Policy.Names))
	return n
}

func (t *trial) addresses(names []string) phrase.Address {
	best := phrase.Unnamed
	for _, part := range t.Messages { // each caption of an album opens a message of its own
		best = max(best, phrase.Addresses(part.Text, names), phrase.Addresses(part.Transcript, names))
	}
	return best
}

// allNames returns the names of the assistant and of its agents here.
func (t *trial) allNames() []string {
	names := slices.Clip(t.Policy.Names)
	for _, agent := range t.Policy.Specialists {
		names = append(names, t.Policy.Agents[agent].Names...)
	}
	return names
}

// addressed reports whether the message is plainly for the assistant.
func (t *trial) addressed() bool {
	m := t.message
	if t.isForward() {
		return false
	}
	ownCommand := m.Command != nil && !m.Command.Foreign
	return m.Chat.Private || m.Ephemeral || m.Tagged || ownCommand || t.naming.address == phrase.Addressed ||
		t.repliesToAssistant() && !t.callsPerson(t.quotedText()) || t.matches(t.Policy.Always)
}

// isRemark reports whether the message speaks of the assistant, and not to it.
func (t *trial) isRemark() bool { return t.naming.address == phrase.SpokenOf }

func (t *trial) repliesToAssistant() bool {
	q := t.message.ReplyTo
	return q != nil && isAssistant(q.Sender)
}

// quotedText returns all the text of the message that this one replies to.
func (t *trial) quotedText() string {
	q := t.message.ReplyTo
	if e := t.find(q.ID); e != nil {
		return e.Message.Text
	}
	return cmp.Or(q.WholeText, q.Text)
}

// callsPerson reports whether the message, which comes after the assistant's
// post, turns to a person: "Dan, look at this".
func (t *trial) callsPerson(post string) bool {
	if t.naming.address >= phrase.Likely {
		return false
	}
	address := phrase.AddressesPerson(t.message.Words(), t.History.members())
	// "Dan, at five" may be the answer to the post's question.
	return address == phrase.Addressed || address == phrase.Likely && phrase.LeavesOpen(post) != phrase.Needed
}

// toSomeoneElse reports whether the message tags or replies to another member,
// or commands another bot.
func (t *trial) toSomeoneElse() bool {
	m := t.message
	if q := m.ReplyTo; q != nil && !t.isSender(q.Sender) {
		return true
	}
	return len(m.Mentions) > 0 || m.Command != nil && m.Command.Foreign
}

func sameSender(a, b channels.Sender) bool { return a.ID == b.ID && a.Role == b.Role }
