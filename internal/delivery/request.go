package delivery

import (
	"context"
	"slices"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/router"
)

// "What is this?" often follows the photo that it asks about, and a paste is
// talked over for longer.
const (
	recentMedia    = 2 * time.Minute
	recentTextFile = 10 * time.Minute
)

// request puts a turn in the router's terms, with the attachments that its agent
// can use. Their bytes count against the agent's bound until release is called.
func (ts *Turns) request(ctx context.Context, t *turn, agent config.Agent) (request router.Turn, release func(), err error) {
	lead := t.lead()
	chat := lead.Message.Chat
	remembers := agent.Kind != config.KindOpenAI || agent.SessionHeader+agent.SessionField != ""
	seen, unseen := ts.context(ctx, t, remembers)
	start := ts.threadStart(ctx, t)
	request = router.Turn{
		Key: t.Key, Agent: t.Agent,
		Chat:   router.Chat{Key: t.Conversation, Platform: chat.Platform, Title: chat.Title, Private: chat.Private},
		Reason: string(lead.Verdict.Reason), Label: string(lead.Verdict.Label()),
		Addressed: slices.ContainsFunc(t.messages, func(e *gate.Entry) bool {
			return e.Verdict.Reason == gate.ReasonDirect || e.Verdict.Reason == gate.ReasonFollowUp
		}),
		Guess: t.isGuess(), MayDecline: agent.MayDecline,
		Messages: toMessages(t.messages), Unseen: toMessages(unseen), Seen: toMessages(seen), ThreadStart: fromQuote(start),
	}

	// The most wanted come first.
	files := attachments{kinds: ts.Policy(chat).Agents[ts.agent].Media}
	for i, e := range t.messages {
		files.add(request.Messages[i].Media, e.Message.Media)
		// When a reply is judged, its target may be on its way to the disk still.
		if q := ts.completed(ctx, t, e.Message.ReplyTo); q != nil {
			request.Messages[i].ReplyTo = fromQuote(q)
			files.add(request.Messages[i].ReplyTo.Media, q.Media)
		}
	}
	if start != nil {
		files.add(request.ThreadStart.Media, start.Media)
	}
	age := func(e *gate.Entry) time.Duration { return lead.Message.Time.Sub(e.Message.Time).Abs() }
	for i, e := range slices.Backward(unseen) {
		if age(e) < recentMedia {
			files.add(request.Unseen[i].Media, e.Message.Media)
		} else if age(e) < recentTextFile {
			files.addText(request.Unseen[i].Media, e.Message.Media)
		}
	}
	for i, e := range slices.Backward(seen) {
		if age(e) < recentTextFile {
			files.addText(request.Seen[i].Media, e.Message.Media)
		}
	}
	release, err = ts.fetch(ctx, t.Conversation, files.chosen)
	return request, release, err
}

func toMessages(entries []*gate.Entry) []router.Message {
	messages := make([]router.Message, len(entries))
	for i, e := range entries {
		m := fromQuote(e.Message.Quote())
		m.Time, m.Agent, m.ReplyTo = e.Message.Time, e.Verdict.Agent, fromQuote(e.Message.ReplyTo)
		messages[i] = *m
	}
	return messages
}

func fromQuote(q *channels.Quote) *router.Message {
	if q == nil {
		return nil
	}
	m := &router.Message{
		ID: q.ID, Sender: router.Sender{ID: q.Sender.ID, Name: q.Sender.Name, Handle: q.Sender.Handle, Role: string(q.Sender.Role)},
		Text: q.Text, WholeText: q.WholeText, Transcript: q.Transcript, Embeds: q.Embeds,
		Forwarded: q.Forwarded, ForwardedFrom: q.ForwardedFrom,
	}
	for _, link := range q.Links {
		m.Links = append(m.Links, router.Link(link))
	}
	for _, file := range q.Media {
		m.Media = append(m.Media, router.Media{Kind: string(file.Kind), Name: file.Name, MIME: file.MIME, Emoji: file.Emoji})
	}
	return m
}
