package pipeline

import (
	"context"
	"slices"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/httpx"
	"gatebot/router"
)

// contextFor sorts the rest of the conversation into what a turn's agent has
// and has not seen. before is history that may have scrolled away.
func (c *conversation) contextFor(t *turn, before gate.History) (seen, unseen []*gate.Entry) {
	skip := map[int64]bool{}
	for _, e := range t.messages {
		skip[e.Seq] = true
	}
	// What waits for a turn of its own would be answered twice.
	for _, d := range c.drafts {
		for _, e := range d.messages {
			skip[e.Seq] = skip[e.Seq] || d.agent == t.Agent
		}
	}
	entries := slices.Clone(c.history)
	slices.SortFunc(entries, bySeq)
	for _, e := range before {
		// The history's own copy has the latest edits.
		if i, found := slices.BinarySearchFunc(entries, e, bySeq); !found {
			entries = slices.Insert(entries, i, e)
		}
	}
	seen = entries[:0]
	for _, e := range entries {
		if skip[e.Seq] || e.Seq > t.Through {
			continue
		}
		own := e.Message.Sender.Role == channels.Assistant && e.Verdict.Agent == t.Agent
		if own || e.Seq <= c.seen[t.Agent] {
			seen = append(seen, e)
		} else {
			unseen = append(unseen, e)
		}
	}
	return seen, unseen
}

// copies returns entries that stay valid when the history goes on the shelf.
func copies(entries []*gate.Entry) []*gate.Entry {
	out := make([]*gate.Entry, len(entries))
	for i, e := range entries {
		out[i] = new(*e)
	}
	return out
}

// request puts a turn in the router's terms, with the attachments that the agent can use.
func (c *conversation) request(settings Settings, t *turn) router.Turn {
	lead := t.lead()
	chat := lead.Message.Chat
	request := router.Turn{
		Key: t.Key, Agent: t.Agent,
		Chat:   router.Chat{Key: c.key, Platform: chat.Platform, Title: chat.Title, Private: chat.Private},
		Reason: string(lead.Verdict.Reason), Label: string(lead.Verdict.Label()),
		Addressed: slices.ContainsFunc(t.messages, func(e *gate.Entry) bool {
			return e.Verdict.Reason == gate.ReasonDirect || e.Verdict.Reason == gate.ReasonFollowUp
		}),
		Messages: toMessages(t.messages), Unseen: toMessages(t.unseen), Seen: toMessages(t.seen),
	}

	f := fetcher{conversation: c, kinds: c.policy(settings, chat).Agents[t.Agent].Media}
	for i, e := range t.messages {
		f.fill(request.Messages[i].Media, e.Message.Media)
		if q := e.Message.ReplyTo; q != nil {
			f.fill(request.Messages[i].ReplyTo.Media, q.Media)
		}
	}
	// "What is this?" often follows the photo that it asks about.
	for i, e := range slices.Backward(t.unseen) {
		if lead.Message.Time.Sub(e.Message.Time).Abs() < 2*time.Minute {
			f.fill(request.Unseen[i].Media, e.Message.Media)
		}
	}
	return request
}

func toMessages(entries []*gate.Entry) []router.Message {
	messages := make([]router.Message, len(entries))
	for i, e := range entries {
		m := e.Message
		messages[i] = router.Message{ID: m.ID, Time: m.Time, Sender: toSender(m.Sender), Text: m.Text,
			Transcript: m.Transcript, Forwarded: m.Forwarded, Media: toMedia(m.Media), Agent: e.Verdict.Agent}
		if q := m.ReplyTo; q != nil {
			messages[i].ReplyTo = &router.Message{ID: q.ID, Sender: toSender(q.Sender), Text: q.Text, Media: toMedia(q.Media)}
		}
	}
	return messages
}

func toSender(s channels.Sender) router.Sender {
	return router.Sender{ID: s.ID, Name: s.Name, Handle: s.Handle, Role: string(s.Role)}
}

func toMedia(from []channels.Media) []router.Media {
	var media []router.Media
	for _, m := range from {
		media = append(media, router.Media{Kind: string(m.Kind), Name: m.Name, MIME: m.MIME})
	}
	return media
}

// A turn's attachments stay within what common agents accept in one request.
const (
	maxFiles     = 10
	maxFileBytes = 10 << 20
	fetchTimeout = 30 * time.Second
)

// A fetcher downloads one turn's attachments. One that cannot be had is only named.
type fetcher struct {
	*conversation
	kinds   []channels.MediaKind
	fetched []string
	bytes   int64
}

func (f *fetcher) fill(to []router.Media, from []channels.Media) {
	for i, m := range from {
		room := maxFileBytes - f.bytes
		if !slices.Contains(f.kinds, m.Kind) || m.Ref == "" || slices.Contains(f.fetched, m.Ref) || len(f.fetched) == maxFiles || m.Size > room {
			continue
		}
		f.fetched = append(f.fetched, m.Ref)
		data, err := f.fetch(m, room)
		if err != nil {
			f.log.Warn("cannot download an attachment, so the agent gets the message without it", "chat", f.key, "error", err)
			continue
		}
		to[i].Data = data
		f.bytes += int64(len(data))
	}
}

func (f *fetcher) fetch(m channels.Media, limit int64) ([]byte, error) {
	ctx, cancel := context.WithTimeout(f.ctx, fetchTimeout)
	defer cancel()
	body, err := f.platform.Open(ctx, m)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return httpx.ReadAll(body, limit)
}
