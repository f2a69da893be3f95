package rig

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	fake "gatebot/internal/testing/fake/faketelegram"
)

type telegramMessage struct {
	ID              int `json:"message_id"`
	Thread          int `json:"message_thread_id"`
	Date            int64
	From            fake.User
	Chat            fake.Chat
	Text, Caption   string
	Entities        []fake.Entity
	CaptionEntities []fake.Entity    `json:"caption_entities"`
	ReplyTo         *telegramMessage `json:"reply_to_message"`
	Photo, Voice    any
}

func (m *telegramMessage) addressesBot() bool {
	tags := func(e fake.Entity) bool { return e.User != nil && e.User.ID == fake.Bot.ID }
	return m.Chat.Type == "private" || strings.Contains(m.Text+m.Caption, Tag) ||
		slices.ContainsFunc(slices.Concat(m.Entities, m.CaptionEntities), tags) ||
		m.ReplyTo != nil && m.ReplyTo.From.ID == fake.Bot.ID
}

func (*Telegram) connect(a *Assistant, url string) {
	url += "/bot" + fake.Token
	var offset int64
	a.keep(func() error {
		var poll struct {
			Result []struct {
				ID      int64 `json:"update_id"`
				Message *telegramMessage
			}
		}
		if err := a.call(http.MethodPost, url+"/getUpdates", "", object{"offset": offset, "timeout": 30}, &poll); err != nil {
			return err
		}
		for _, update := range poll.Result {
			if offset = update.ID + 1; update.Message != nil {
				a.hearTelegram(url, update.Message)
			}
		}
		return nil
	})
}

func (a *Assistant) hearTelegram(url string, m *telegramMessage) {
	h := Heard{ID: strconv.Itoa(m.ID), Author: m.From.FirstName, Text: m.Text + m.Caption, Time: time.Unix(m.Date, 0)}
	if m.Photo != nil || m.Voice != nil {
		h.Media = 1
	}
	if answer := a.hear(h, m.addressesBot()); answer != "" {
		post := object{"chat_id": m.Chat.ID, "text": answer, "reply_to_message_id": m.ID}
		if m.Chat.IsForum {
			post["message_thread_id"] = m.Thread
		}
		_ = a.call(http.MethodPost, url+"/sendMessage", "", post, new(any))
	}
}
