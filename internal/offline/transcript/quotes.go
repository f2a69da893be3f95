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

type quoted struct {
	quote *channels.Quote
	topic string
}

func (q *quotes) add(m channels.Message) {
	kept := &q.others
	if m.Sender.Role == channels.Assistant {
		kept = &q.own
	}
	quote := &channels.Quote{ID: m.ID, Sender: m.Sender, Text: m.Words(), Media: m.Media}
	kept.add(quoteKey{m.Chat.ID, m.ID}, quoted{quote, m.Chat.Topic})
}

// find returns what is known of a message, which may be only its id.
func (q *quotes) find(chat channels.Chat, id string) quoted {
	key := quoteKey{chat.ID, id}
	for _, kept := range []map[quoteKey]quoted{q.own.young, q.others.young, q.own.old, q.others.old} {
		if found, ok := kept[key]; ok {
			return found
		}
	}
	return quoted{quote: &channels.Quote{ID: id}}
}

// generationSize is in bytes, and comes to some ten thousand messages.
const generationSize = 4 << 20

// generations is a map that forgets its older half when it is full.
type generations struct {
	young, old map[quoteKey]quoted
	size       int
}

func (g *generations) add(key quoteKey, q quoted) {
	if g.young == nil || g.size > generationSize {
		*g = generations{young: map[quoteKey]quoted{}, old: g.young}
	}
	const overhead = 300
	g.young[key] = q
	g.size += len(q.quote.Text) + overhead
}
