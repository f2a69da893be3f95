package discord

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"strconv"

	"gatebot/channels"
	"gatebot/internal/proxy"
)

// A poster is Discord as a [proxy.Platform].
type poster struct{ *Proxy }

// Text includes a picture's address, a poll and stickers, so that a post with
// any of them counts as an answer.
func (poster) Text(f proxy.Fields) string {
	return f.Words("content", "embeds", "title", "description", "fields", "value", "image", "url",
		"components", "poll", "question", "text", "sticker_ids", "attachments", "filename")
}

func (poster) Edited(post, edit proxy.Fields) proxy.Fields {
	merged := proxy.Fields{}
	maps.Copy(merged, post)
	maps.Copy(merged, edit)
	return merged
}

// madeUpBits are set in a made-up id: the highest worker and process, and a count
// that they would reach only with 4,088 ids in a millisecond. The rest is its
// guess's time, so an assistant that reads the history from its last post on
// misses nothing that was said meanwhile.
const madeUpBits = 1<<22 - proxy.IDsPerGuess

func (poster) MakeID(guessID string, n int) string {
	guess, _ := strconv.ParseUint(guessID, 10, 64)
	return strconv.FormatUint(guess>>22<<22|madeUpBits|uint64(n), 10)
}

func (poster) IsMadeUp(id string) (guessID string, ok bool) {
	n, err := strconv.ParseUint(id, 10, 64)
	return "", err == nil && n&madeUpBits == madeUpBits
}

func (p poster) Send(ctx context.Context, d proxy.Draft) (id string, err error) {
	body, err := p.relay.Call(ctx, http.MethodPost, p.messagesURL(d.Chat), p.Client.Header(), d.Fields)
	if err != nil {
		return "", err
	}
	p.listen(ctx, body)
	if id = parseObject(body).text("id"); id == "" {
		return "", errors.New("the answer holds no message")
	}
	return id, nil
}

func (p poster) Delete(ctx context.Context, chat channels.Chat, id string) error {
	_, err := p.relay.Call(ctx, http.MethodDelete, p.messagesURL(chat)+"/"+id, p.Client.Header(), nil)
	return err
}

func (p *Proxy) messagesURL(chat channels.Chat) string {
	return p.Client.Root().JoinPath("v10", "channels", channelID(chat), "messages").String()
}

func channelID(chat channels.Chat) string { return cmp.Or(chat.Topic, chat.ID) }
