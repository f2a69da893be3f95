package gate

import (
	"slices"
	"strings"
	"time"

	"gatebot/gate/internal/phrase"
)

const (
	// hushWindow is how long after its post the assistant can be hushed.
	hushWindow = 10 * time.Minute
	// nearPost is how many messages may come between its post and a hush that does not name it.
	nearPost = 2
)

// reaction drops every reaction. A 👎 on the assistant's post is also a hush.
func (t *trial) reaction() (Verdict, bool) {
	m := t.message
	if !m.Reaction {
		return Verdict{}, false
	}
	if t.canHush() && t.repliesToAssistant() && phrase.IsThumbsDown(m.Text) {
		if post := t.find(m.ReplyTo.ID); post == nil || t.soonAfter(post) {
			return t.hushed(), true
		}
	}
	return drop(ReasonNoText), true
}

func (t *trial) hush() (Verdict, bool) {
	if !t.canHush() || t.isForward() || t.message.Command != nil || !t.soonAfterAssistant() {
		return Verdict{}, false
	}
	text, names, needed := t.message.Words(), append(t.allNames(), t.ownTags()...), t.hushNeeded()
	if needed == phrase.Named && !phrase.MayName(text, names) || phrase.Hushes(text, names, t.History.members()) < needed {
		return Verdict{}, false
	}
	return t.hushed(), true
}

// ownTags returns the assistant's tags as the message shows them, which may be by a nickname.
func (t *trial) ownTags() []string {
	if !t.message.Tagged || len(t.message.Mentions) > 0 {
		return nil
	}
	return slices.DeleteFunc(strings.Fields(t.message.Text), func(field string) bool { return field[0] != '@' })
}

// hushNeeded returns the weakest hush that counts as one where this message stands.
func (t *trial) hushNeeded() phrase.Hush {
	between := t.History[t.History.lastFrom(isAssistant)+1:]
	// Whoever has said something since may be the one who is meant.
	othersSpoke := func(e *Entry) bool { return !t.isSender(e.Message.Sender) && !phrase.IsExclamation(e.Message.Words()) }
	switch {
	case t.message.Tagged, t.repliesToAssistant() && len(t.message.Mentions) == 0:
		return phrase.IfAddressed
	case t.toSomeoneElse(), len(between) > nearPost, slices.ContainsFunc(between, othersSpoke):
		return phrase.Named
	case len(between) > 0:
		return phrase.IfNear
	}
	return phrase.IfNext
}

// canHush is false where a mute would change nothing. In shadow mode only the
// recorded verdict may be a hush, not the one that is acted on.
func (t *trial) canHush() bool {
	shadowed := t.Policy.Mode == ModeShadow && t.mode != ModeGate
	return t.Policy.Hush > 0 && !t.message.Chat.Private && !t.message.Ephemeral && !shadowed
}

func (t *trial) soonAfterAssistant() bool {
	if i := t.History.lastFrom(isAssistant); i >= 0 {
		return t.soonAfter(t.History[i])
	}
	return t.Earlier != nil && isAssistant(t.Earlier.Message.Sender) && t.soonAfter(t.Earlier)
}

func (t *trial) soonAfter(post *Entry) bool { return t.moment().Sub(post.moment()).Abs() <= hushWindow }

func (t *trial) hushed() Verdict {
	return Verdict{Action: Drop, Reason: ReasonHush, Limits: &Limits{Mute: MutedByHush, MuteLeft: t.Policy.Hush}}
}
