package transcript

import "gatebot/channels"

// quotes remembers recent messages. A platform sends a reply together with what
// it answers, but a file gives only the id.
type quotes struct {
	// The assistant's messages are kept apart, and so for much longer: a reply to
	// one is direct however old it is.
	own, others generations
}

type quoteKey struct{ chat, id string }

func (q *quotes) add(m channels.Message) {
	kept := &q.others
	if m.Sender.Role == channels.Assistant {
		kept = &q.own
	}
	kept.add(quoteKey{m.Chat.ID, m.ID}, &channels.Quote{ID: m.ID, Sender: m.Sender, Text: m.Words(), Media: m.Media})
}

// find returns what is known of a message, which may be only its id.
func (q *quotes) find(chat channels.Chat, id string) *channels.Quote {
	key := quoteKey{chat.ID, id}
	for _, kept := range []map[quoteKey]*channels.Quote{q.own.young, q.others.young, q.own.old, q.others.old} {
		if quote, ok := kept[key]; ok {
			return quote
		}
	}
	return &channels.Quote{ID: id}
}

// generationSize is in bytes, and comes to some ten thousand messages.
const generationSize = 4 << 20

// generations is a map that forgets its older half when it is full.
type generations struct {
	young, old map[quoteKey]*channels.Quote
	size       int
}

func (g *generations) add(key quoteKey, q *channels.Quote) {
	if g.young == nil || g.size > generationSize {
		*g = generations{young: map[quoteKey]*channels.Quote{}, old: g.young}
	}
	const overhead = 300
	g.young[key] = q
	g.size += len(q.Text) + overhead
}
