package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"strconv"

	"gatebot/channels"
	"gatebot/internal/proxy"
)

// A poster is Telegram as a [proxy.Platform].
type poster struct{ *Proxy }

func (poster) Text(f proxy.Fields) string {
	if rich := f.Object("rich_message"); len(rich) > 0 {
		return rich.Words("html", "markdown", "blocks", "items", "cells", "text")
	}
	return f.Get("text")
}

func (p poster) Edited(post, edit proxy.Fields) proxy.Fields {
	merged := proxy.Fields{}
	maps.Copy(merged, post)
	if p.Text(edit) != "" {
		for _, name := range []string{"text", "entities", "parse_mode", "rich_message"} {
			delete(merged, name)
		}
	}
	maps.Copy(merged, edit)
	delete(merged, "message_id")
	return merged
}

// firstMadeUpID is far above any chat's count of messages. A made-up id encodes
// its guess's id, so that after a restart the answer still finds its topic.
const firstMadeUpID = 1 << 30

func (poster) MakeID(guessID string, n int) string {
	guess, _ := strconv.Atoi(guessID)
	return strconv.Itoa(firstMadeUpID + (guess*proxy.IDsPerGuess+n)%firstMadeUpID)
}

func (poster) IsMadeUp(id string) (guessID string, ok bool) {
	n, err := strconv.ParseInt(id, 10, 32)
	return strconv.FormatInt((n-firstMadeUpID)/proxy.IDsPerGuess, 10), err == nil && n >= firstMadeUpID
}

func (p poster) Send(ctx context.Context, d proxy.Draft) (id string, err error) {
	f, method := maps.Clone(d.Fields), "sendMessage"
	if len(f.Object("rich_message")) > 0 {
		method = "sendRichMessage"
	}
	// A reply lands in its target's topic, which an edit does not name.
	if f.Get("message_thread_id")+f.Get("reply_parameters")+f.Get("reply_to_message_id") == "" {
		setReply(f, d.ReplyTo)
	}
	body, err := p.relay.Call(ctx, http.MethodPost, p.methodURL(method), http.Header{}, f)
	if err != nil {
		return "", err
	}
	if id = p.hear(body); id == "" {
		return "", errors.New("the answer holds no message")
	}
	return id, nil
}

func (p poster) Delete(ctx context.Context, chat channels.Chat, id string) error {
	f := proxy.Fields{"chat_id": marshal(chat.ID), "message_id": marshal(json.Number(id))}
	_, err := p.relay.Call(ctx, http.MethodPost, p.methodURL("deleteMessage"), http.Header{}, f)
	return err
}

func (p *Proxy) methodURL(method string) string {
	return p.api.Root + "/bot" + p.api.Token + "/" + method
}
