package faketelegram

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
)

var lera = Person(7, "Lera")

func poll(t *testing.T, s *Server, query string) (int, []models.Update) {
	resp, err := http.Get(s.URL + "/bot" + Token + "/GETUPDATES?" + query)
	if err != nil {
		t.Error(err)
		return 0, nil
	}
	defer resp.Body.Close()
	var reply struct{ Result []models.Update }
	if err := json.NewDecoder(resp.Body).Decode(&reply); err != nil {
		t.Error(err)
	}
	return resp.StatusCode, reply.Result
}

func TestUpdatesStayUntilConfirmed(t *testing.T) {
	s := New(t)
	topic := s.Topic(Group(-1), Bot, "Food")
	s.Say(topic, lera, "😀 @asya_bot", Photo([]byte("jpeg")))
	s.Say(topic, lera, "two")

	_, updates := poll(t, s, "limit=1")
	m := updates[0].Message
	if len(updates) != 1 || m.CaptionEntities[0].Offset != 3 || m.ReplyToMessage.ForumTopicCreated == nil {
		t.Errorf("got %d updates, the first with %+v", len(updates), m)
	}
	if _, updates = poll(t, s, "offset=1001"); len(updates) != 1 || s.Pending() != 1 {
		t.Errorf("got %d updates with %d pending, want 1 and 1", len(updates), s.Pending())
	}
}

func TestSecondPollerEndsTheFirst(t *testing.T) {
	s := New(t)
	first := make(chan int)
	go func() {
		status, _ := poll(t, s, `timeout=50&allowed_updates=["poll"]`)
		first <- status
	}()
	s.WaitAllowed("poll")
	poll(t, s, "")
	if status := <-first; status != http.StatusConflict {
		t.Errorf("the first poll got %d, want 409", status)
	}
}

func TestSending(t *testing.T) {
	s := New(t)
	if _, err := bot.New("1:wrong", bot.WithServerURL(s.URL)); !errors.Is(err, bot.ErrorUnauthorized) {
		t.Errorf("a wrong token gave %v", err)
	}
	b, err := bot.New(Token, bot.WithServerURL(s.URL))
	if err != nil {
		t.Fatal(err)
	}
	send := func(text string) error {
		_, err := b.SendMessage(t.Context(), &bot.SendMessageParams{ChatID: -1, Text: text, ParseMode: models.ParseModeHTML})
		return err
	}
	for _, text := range []string{"<b>open", "a < b", "<b></b>", strings.Repeat("😀", 2049)} {
		if err := send(text); !errors.Is(err, bot.ErrorBadRequest) {
			t.Errorf("sending %.10q gave %v, want a refusal", text, err)
		}
	}
	s.Fail("sendMessage", 1, Flood)
	if err := send("x"); !bot.IsTooManyRequestsError(err) {
		t.Errorf("a flood gave %v", err)
	}
	if err := send("<b>hi</b> @lera &amp; <code>@oleg</code>"); err != nil {
		t.Fatal(err)
	}
	file := &models.InputFileUpload{Filename: "a", Data: bytes.NewReader(make([]byte, 5))}
	if _, err := b.SendDocument(t.Context(), &bot.SendDocumentParams{ChatID: -1, Document: file}); err != nil {
		t.Fatal(err)
	}
	sent := s.WaitSent(2)
	if sent[0].Text != "hi @lera & @oleg" || strings.Join(sent[0].Pings, " ") != "@lera" || sent[1].Call.Uploads["document"] != 5 {
		t.Errorf("sent %+v", sent)
	}
}
