package delivery

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gatebot/channels"
	"gatebot/internal/httpx"
	"gatebot/router"
)

const (
	// A turn's attachments stay within what common agents accept in one request.
	maxFiles     = 10
	maxFileBytes = 10 << 20
	// maxRunningBytes bounds the attachments of an agent's running turns, each of
	// which takes several times its size while it is sent.
	maxRunningBytes = 2 * maxFileBytes
	fetchTimeout    = 30 * time.Second
)

// An attachment is a file in the chat, and its place in a request.
type attachment struct {
	channels.Media
	into *router.Media
}

// usable returns the attachments that an agent can use, each once.
func usable(attachments []attachment, kinds []channels.MediaKind) (chosen []attachment) {
	for _, a := range attachments {
		repeated := slices.ContainsFunc(chosen, func(b attachment) bool { return b.Ref == a.Ref })
		if slices.Contains(kinds, a.Kind) && a.Ref != "" && a.Size <= maxFileBytes && !repeated && len(chosen) < maxFiles {
			chosen = append(chosen, a)
		}
	}
	return chosen
}

// weight returns the most bytes that fetching the attachments can bring.
func weight(attachments []attachment) (bytes int64) {
	for _, a := range attachments {
		bytes += cmp.Or(a.Size, maxFileBytes)
	}
	return min(bytes, maxFileBytes)
}

// fetch downloads attachments into their request. One that cannot be had is only named.
func (ts *Turns) fetch(ctx context.Context, conversation string, attachments []attachment) {
	room := int64(maxFileBytes)
	for _, a := range attachments {
		if a.Size > room {
			continue
		}
		data, err := ts.download(ctx, a.Media, room)
		if err != nil {
			ts.Log.Warn("cannot download an attachment, so the agent gets the message without it", "chat", conversation, "error", err)
			continue
		}
		a.into.Data = data
		room -= int64(len(data))
	}
}

func (ts *Turns) download(ctx context.Context, m channels.Media, limit int64) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	body, err := ts.Channel.Open(ctx, m)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return httpx.ReadAll(body, limit)
}
