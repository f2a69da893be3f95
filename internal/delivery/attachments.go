package delivery

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"gatebot/channels"
	"gatebot/internal/httpx"
	"gatebot/internal/textfile"
	"gatebot/router"
)

const (
	// A turn's attachments stay within what common agents accept in one request.
	maxFiles     = 10
	maxFileBytes = 10 << 20
	maxTextBytes = 2 * channels.MaxTextFile
	// maxRunningBytes bounds the attachments of an agent's running turns, each of
	// which takes several times its size while it is sent.
	maxRunningBytes = 2 * maxFileBytes
	fetchTimeout    = 30 * time.Second
)

// An attachment is a file in the chat, its place in a request, and the forms
// in which the agent gets it.
type attachment struct {
	channels.Media
	into           *router.Media
	asData, asText bool
}

// attachments chooses the files that an agent can use, each once.
type attachments struct {
	// kinds is what the agent takes as data. Any agent takes text.
	kinds  []channels.MediaKind
	chosen []attachment
}

func (as *attachments) add(into []router.Media, from []channels.Media) {
	for i, m := range from {
		as.choose(attachment{Media: m, into: &into[i], asData: as.takes(m), asText: m.IsText()})
	}
}

// addText is add for only the text files.
func (as *attachments) addText(into []router.Media, from []channels.Media) {
	for i, m := range from {
		as.choose(attachment{Media: m, into: &into[i], asText: m.IsText()})
	}
}

func (as *attachments) takes(m channels.Media) bool {
	switch {
	case m.IsImage():
		return slices.Contains(as.kinds, channels.Photo)
	case m.Kind == channels.Photo: // one that a vision model would refuse
		return slices.Contains(as.kinds, channels.File)
	}
	return slices.Contains(as.kinds, m.Kind)
}

func (as *attachments) choose(a attachment) {
	repeated := slices.ContainsFunc(as.chosen, func(b attachment) bool { return b.Ref == a.Ref })
	if (a.asData || a.asText) && a.Ref != "" && a.Size <= maxFileBytes && !repeated && len(as.chosen) < maxFiles {
		as.chosen = append(as.chosen, a)
	}
}

// weight returns the most bytes that fetching the attachments can bring.
func weight(attachments []attachment) (total int64) {
	for _, a := range attachments {
		total += cmp.Or(a.Size, maxFileBytes)
	}
	return min(total, maxFileBytes)
}

// fetch downloads attachments into their request, once the agent has room for
// them. One that cannot be had is only named.
func (ts *Turns) fetch(ctx context.Context, conversation string, attachments []attachment) (release func(), err error) {
	held := weight(attachments)
	if held == 0 {
		return func() {}, nil // the semaphore would have even this wait in line
	}
	if err := ts.bytes.Acquire(ctx, held); err != nil {
		return nil, err
	}
	room, textRoom := int64(maxFileBytes), maxTextBytes
	for _, a := range attachments {
		if a.Size > room {
			continue
		}
		data, err := ts.download(ctx, a.Media, room)
		if err != nil {
			ts.Log.Warn("cannot download an attachment, so the agent gets the message without it", "chat", conversation, "error", err)
			continue
		}
		room -= int64(len(data))
		if a.asData {
			a.into.Data = data
		}
		if a.asText && len(data) <= min(textRoom, channels.MaxTextFile) {
			a.into.Text = readText(data)
			textRoom -= len(data)
		}
	}
	return func() { ts.bytes.Release(held) }, nil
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

// readText returns a file's text, or "" for a binary file with a text's name.
func readText(data []byte) string {
	text, err := io.ReadAll(textfile.NewReader(bytes.NewReader(data)))
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return ""
	}
	return string(text)
}
