package api

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode"

	"gatebot/channels"
	"gatebot/internal/config"
	"gatebot/internal/offline/transcript"
)

const (
	// maxBody has room for the longest message that a chat platform allows.
	maxBody = 256 << 10
	// maxName bounds a chat's name and a message's id.
	maxName = 512
)

var errTooLarge = fmt.Errorf("the body is over the limit of %d KiB", maxBody>>10)

// A badBody says what is wrong with a call's body.
type badBody struct{ error }

// A line is a call's message.
type line struct {
	transcript.Record
	// chatAsSent is how the caller wrote the chat's name.
	chatAsSent string
}

// readMessage reads a body as a line of a transcript, in which names are the assistant's.
func readMessage(w http.ResponseWriter, r *http.Request, names []string) (line, error) {
	body, err := readBody(w, r)
	if err != nil {
		return line{}, err
	}
	rec, err := transcript.ReadLine(body, transcript.Assistant{Names: names}, rand.Text())
	if err != nil {
		return line{}, badBody{err}
	}
	l := line{rec, rec.Message.Chat.Key()}
	m := &l.Message
	m.Chat.Platform, m.Chat.ID, m.Chat.Topic = config.API, chatID(l.chatAsSent), ""
	if m.Time.IsZero() {
		m.Time = time.Now().UTC()
	}
	return l, cmp.Or(checkName("chat", m.Chat.ID), checkName("id", m.ID), checkTime("time", m.Time), checkTime("edited", m.Edited))
}

func readDecline(w http.ResponseWriter, r *http.Request) (chat channels.Chat, id string, err error) {
	body, err := readBody(w, r)
	if err != nil {
		return chat, "", err
	}
	name, id, err := transcript.ReadID(body)
	if err != nil {
		return chat, "", badBody{err}
	}
	chat = channels.Chat{Platform: config.API, ID: chatID(name)}
	return chat, id, cmp.Or(checkName("chat", chat.ID), checkName("id", id))
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > maxBody {
		return nil, errTooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if errors.As(err, new(*http.MaxBytesError)) {
		return nil, errTooLarge
	} else if err != nil {
		return nil, badBody{err}
	}
	return body, nil
}

// chatID takes a chat's name with or without the platform that the config puts before it.
func chatID(name string) string { return strings.TrimSpace(strings.TrimPrefix(name, config.API+":")) }

func checkName(field, name string) error {
	switch {
	case name == "":
		return badBody{fmt.Errorf("%q is missing", field)}
	case len(name) > maxName:
		return badBody{fmt.Errorf("%q is over the limit of %d bytes", field, maxName)}
	case strings.ContainsFunc(name, unicode.IsControl):
		return badBody{fmt.Errorf("%q holds a control character", field)}
	}
	return nil
}

// checkTime refuses what could not be stored.
func checkTime(field string, t time.Time) error {
	if t.Year() < 0 || t.Year() > 9999 {
		return badBody{fmt.Errorf("%q is outside the years 0 to 9999", field)}
	}
	return nil
}
