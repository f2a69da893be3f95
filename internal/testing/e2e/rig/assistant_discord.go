package rig

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/gorilla/websocket"

	fake "gatebot/internal/testing/fake/fakediscord"
)

type discordAuthor struct {
	ID   string
	Name string `json:"global_name"`
}

type discordMessage struct {
	ID, Content string
	Channel     string `json:"channel_id"`
	Guild       string `json:"guild_id"`
	Timestamp   time.Time
	Author      discordAuthor
	Mentions    []discordAuthor
	Attachments []any
}

func (m discordMessage) addressesBot() bool {
	return m.Guild == "" || slices.ContainsFunc(m.Mentions, func(u discordAuthor) bool { return u.ID == fake.BotID })
}

// A discordClient keeps its session from one socket to the next.
type discordClient struct {
	*Assistant
	url     string
	session string
	seq     int64
}

func (*Discord) connect(a *Assistant, url string) {
	a.keep((&discordClient{Assistant: a, url: url + "/v10"}).run)
}

func (c *discordClient) run() error {
	var gateway struct{ URL string }
	if err := c.call(http.MethodGet, c.url+"/gateway/bot", "Bot "+fake.Token, nil, &gateway); err != nil {
		return err
	}
	socket, resp, err := websocket.DefaultDialer.DialContext(c.ctx, gateway.URL+"?v=10&encoding=json", nil)
	if err != nil {
		return err
	}
	_ = resp.Body.Close()
	defer socket.Close()
	defer context.AfterFunc(c.ctx, func() { _ = socket.Close() })()
	for err == nil {
		err = c.step(socket)
	}
	return err
}

// step reads a frame and acts on it.
func (c *discordClient) step(socket *websocket.Conn) error {
	const (
		opDispatch, opReconnect, opInvalid, opHello = 0, 7, 9, 10
		// Servers, and messages in them and in private, with their text.
		intents = 1<<0 | 1<<9 | 1<<12 | fake.IntentMessageContent
	)
	var frame struct {
		Op int
		S  int64
		T  string
		D  json.RawMessage
	}
	if err := socket.ReadJSON(&frame); err != nil {
		return err
	}
	switch {
	case frame.Op == opHello && c.session == "":
		return socket.WriteJSON(object{"op": fake.OpIdentify, "d": object{"token": fake.Token, "intents": intents}})
	case frame.Op == opHello:
		return socket.WriteJSON(object{"op": fake.OpResume, "d": object{"token": fake.Token, "session_id": c.session, "seq": c.seq}})
	case frame.Op == opInvalid:
		c.session = ""
		return errors.New("invalid session")
	case frame.Op == opReconnect:
		return errors.New("asked to reconnect")
	case frame.Op == opDispatch:
		c.seq = frame.S
		c.dispatch(frame.T, frame.D)
	}
	if frame.Op == opDispatch || frame.Op == fake.OpHeartbeat {
		return socket.WriteJSON(object{"op": fake.OpHeartbeat, "d": c.seq})
	}
	return nil
}

func (c *discordClient) dispatch(kind string, data []byte) {
	var event struct {
		discordMessage
		Session string `json:"session_id"`
	}
	_ = json.Unmarshal(data, &event)
	if kind == "READY" {
		c.session = event.Session
	}
	m := event.discordMessage
	if kind != "MESSAGE_CREATE" || m.Author.ID == fake.BotID {
		return
	}
	h := Heard{ID: m.ID, Author: m.Author.Name, Text: m.Content, Time: m.Timestamp, Media: len(m.Attachments)}
	if answer := c.hear(h, m.addressesBot()); answer != "" {
		post := object{"content": answer, "message_reference": object{"message_id": m.ID}}
		_ = c.call(http.MethodPost, c.url+"/channels/"+m.Channel+"/messages", "Bot "+fake.Token, post, new(any))
	}
}
