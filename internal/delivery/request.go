package delivery

import (
	"slices"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/router"
)

// request puts a turn in the router's terms, and lists the attachments that are
// worth fetching into it, the most wanted first.
func (t *turn) request(mayDecline bool) (router.Turn, []attachment) {
	lead := t.lead()
	chat := lead.Message.Chat
	request := router.Turn{
		Key: t.Key, Agent: t.Agent,
		Chat:   router.Chat{Key: t.Conversation, Platform: chat.Platform, Title: chat.Title, Private: chat.Private},
		Reason: string(lead.Verdict.Reason), Label: string(lead.Verdict.Label()),
		Addressed: slices.ContainsFunc(t.messages, func(e *gate.Entry) bool {
			return e.Verdict.Reason == gate.ReasonDirect || e.Verdict.Reason == gate.ReasonFollowUp
		}),
		Guess: t.isGuess(), MayDecline: mayDecline,
		Messages: toMessages(t.messages), Unseen: toMessages(t.unseen), Seen: toMessages(t.seen),
	}

	var attachments []attachment
	want := func(into []router.Media, from []channels.Media) {
		for i, m := range from {
			attachments = append(attachments, attachment{m, &into[i]})
		}
	}
	for i, e := range t.messages {
		want(request.Messages[i].Media, e.Message.Media)
		if q := e.Message.ReplyTo; q != nil {
			want(request.Messages[i].ReplyTo.Media, q.Media)
		}
	}
	// "What is this?" often follows the photo that it asks about.
	for i, e := range slices.Backward(t.unseen) {
		if lead.Message.Time.Sub(e.Message.Time).Abs() < 2*time.Minute {
			want(request.Unseen[i].Media, e.Message.Media)
		}
	}
	return request, attachments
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
