package channels

import (
	"slices"
	"strings"
	"time"
)

// Reposts reports whether m is a relay's copy of an earlier message. PluralKit
// and its like post a person's words again under another name, less the mark
// before or after them that chose the name, and then delete the original.
func (m Message) Reposts(original Message) bool {
	const window = 10 * time.Second
	if !m.Sender.Relayed || original.Sender.Relayed || original.Sender.Role != Person ||
		m.Chat.Key() != original.Chat.Key() || m.Time.Sub(original.Time).Abs() > window {
		return false
	}
	sameMedia := slices.EqualFunc(m.Media, original.Media, func(a, b Media) bool { return a.Size == b.Size })
	before, after, found := strings.Cut(original.Text, m.Text)
	if !found || !sameMedia || m.Tagged != original.Tagged || len(strings.Fields(before)) > 1 || len(strings.Fields(after)) > 1 {
		return false
	}
	// Someone's "yes" on a bridge is no copy of another's "yes please".
	return len(m.Media) > 0 || len(m.Text) > len(before)+len(after)
}
