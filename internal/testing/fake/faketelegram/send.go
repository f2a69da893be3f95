package faketelegram

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"
)

// Sent is a message from the bot. Its Text is as people see it, without markup.
type Sent struct {
	Message
	// ReplyTo is the id of the message that it answers, or zero.
	ReplyTo int
	// Pings lists the tags in it that would notify someone.
	Pings []string
	Call  Call
}

// Sent lists the bot's messages so far, each as last edited.
func (s *Server) Sent() []Sent {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.sent)
}

// WaitSent waits until the bot has sent n messages, and lists all that it has.
func (s *Server) WaitSent(n int) []Sent {
	s.t.Helper()
	if !s.await(nil, patience, func() bool { return len(s.sent) >= n }) {
		var texts []string
		for _, m := range s.Sent() {
			texts = append(texts, m.Text)
		}
		s.t.Fatalf("the bot sent %q, want %d messages", texts, n)
	}
	return s.Sent()
}

func (s *Server) send(c Call, kind string) (any, *Fault) {
	chat, refusal := s.chat(c)
	if refusal != nil {
		return nil, refusal
	}
	sent := Sent{Message: Message{Chat: chat, From: Bot, Date: time.Now().Unix()}, Call: c}
	switch kind {
	case "photo":
		Photo(nil)(&sent.Message)
	case "voice":
		Voice(nil)(&sent.Message)
	case "document":
		Document("upload", "application/octet-stream", nil)(&sent.Message)
	}
	if refusal := cmp.Or(checkPhoto(c), sent.setText(c), s.setReply(&sent, c), s.address(&sent.Message, c)); refusal != nil {
		return nil, refusal
	}
	s.post(&sent.Message)
	if s.stream != nil {
		s.stream(sent)
	} else {
		s.sent = append(s.sent, sent)
	}
	return sent.Message, nil
}

// checkPhoto refuses an upload that is too large for a photo, or whose name says that it is none.
func checkPhoto(c Call) *Fault {
	switch {
	case c.Uploads["photo"] > 10<<20:
		return badRequest("file is too big for a photo")
	case slices.Contains([]string{".svg", ".pdf", ".txt"}, path.Ext(c.Names["photo"])):
		return badRequest("IMAGE_PROCESS_FAILED")
	}
	return nil
}

func (s *Server) setReply(sent *Sent, c Call) *Fault {
	reply := struct {
		ID       int  `json:"message_id"`
		Optional bool `json:"allow_sending_without_reply"`
	}{int(c.number("reply_to_message_id")), c.Params["allow_sending_without_reply"] == "true"}
	if raw := c.Params["reply_parameters"]; raw != "" && json.Unmarshal([]byte(raw), &reply) != nil {
		return badRequest("can't parse reply parameters JSON object")
	}
	target, found := s.messages[messageKey{sent.Chat.ID, reply.ID}]
	if reply.ID != 0 && !found && !reply.Optional && s.stream == nil {
		return badRequest("message to be replied not found")
	}
	if found {
		sent.reply = &target
	}
	sent.ReplyTo = reply.ID
	return nil
}

func (s *Server) editText(c Call) (any, *Fault) {
	i := slices.IndexFunc(s.sent, func(m Sent) bool {
		return m.Chat.ID == c.number("chat_id") && int64(m.ID) == c.number("message_id")
	})
	if i < 0 {
		return nil, badRequest("message to edit not found")
	}
	sent := s.sent[i]
	if refusal := sent.setText(c); refusal != nil {
		return nil, refusal
	}
	Field("edit_date", time.Now().Unix())(&sent.Message)
	s.sent[i] = sent
	s.keep(sent.Message)
	return sent.Message, nil
}

// setText takes the text or caption from a call, and checks it as Telegram does.
// Of the parse modes only HTML is parsed.
func (m *Sent) setText(c Call) *Fault {
	text, markup, limit := c.Params["text"], c.Params["entities"], 4096
	if m.media {
		text, markup, limit = c.Params["caption"], c.Params["caption_entities"], 1024
	}
	var entities []Entity
	var err error
	if strings.EqualFold(c.Params["parse_mode"], "HTML") {
		text, entities, err = parseHTML(text)
	} else if markup != "" {
		entities, err = parseEntities(markup, text)
	}
	switch {
	case err != nil:
		return badRequest("can't parse entities: " + err.Error())
	case !m.media && strings.TrimSpace(text) == "":
		return badRequest("message text is empty")
	case units(text) > limit:
		return badRequest("message is too long")
	}
	m.Text, m.Entities, m.Pings = text, withDetected(text, entities), nil
	for _, e := range m.Entities {
		if e.Type == "mention" || e.Type == "text_mention" || strings.HasPrefix(strings.ToLower(e.URL), "tg:") {
			m.Pings = append(m.Pings, e.In(text))
		}
	}
	return nil
}
