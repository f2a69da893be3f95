package discordapi

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"gatebot/channels"
	"gatebot/internal/platform/markdown"
)

const (
	maxLength = 2000
	// sendPatience outlasts the few minutes for which Discord remembers a nonce.
	// So a post whose answer was lost as a long outage began can show twice, which
	// is better than losing the others.
	sendPatience = time.Hour
)

// Split cuts Markdown into pieces that each fit one message, in Discord's dialect.
func (c *Client) Split(md string) []string {
	pieces := markdown.Pieces(md, maxLength, func(piece string) int { return markdown.Len(strings.TrimSpace(render(piece))) })
	for i, piece := range pieces {
		pieces[i] = render(piece)
	}
	return pieces
}

// A draft is the body of a post. discordgo's has no nonce.
type draft struct {
	Content      string     `json:"content"`
	Nonce        string     `json:"nonce"`
	EnforceNonce bool       `json:"enforce_nonce"`
	Reference    *reference `json:"message_reference,omitempty"`
	Pings        pings      `json:"allowed_mentions"`
}

type reference struct {
	ID            string `json:"message_id"`
	FailIfMissing bool   `json:"fail_if_not_exists"`
}

// pings is always empty, which Discord takes for "nobody".
type pings struct {
	Parse       [0]string `json:"parse"`
	RepliedUser bool      `json:"replied_user"`
}

// errCodeReplyNeedsHistory refuses a reply for want of Read Message History.
const errCodeReplyNeedsHistory = 160002

// Send posts one message and returns its id.
func (c *Client) Send(ctx context.Context, p channels.Post) (string, error) {
	target, err := c.destination(ctx, p)
	if err != nil {
		return "", fmt.Errorf("discord: open a private chat: %w", err)
	}
	sum := sha256.Sum256([]byte(cmp.Or(p.Key, rand.Text())))
	d := &draft{Content: p.Text, Nonce: hex.EncodeToString(sum[:12]), EnforceNonce: true}
	if p.Plain {
		d.Content = escape(p.Text)
	}
	if p.ReplyTo != "" {
		d.Reference = &reference{ID: p.ReplyTo}
	}
	var sent struct{ ID string }
	r := request{method: http.MethodPost, path: "/channels/" + target + "/messages", body: d, picture: p.Picture, patience: sendPatience}
	err = c.call(ctx, r, &sent)
	if errorCode(err) == errCodeReplyNeedsHistory {
		d.Reference = nil
		err = c.call(ctx, r, &sent)
	}
	switch code := errorCode(err); {
	case code == discordgo.ErrCodeMissingAccess, code == discordgo.ErrCodeMissingPermissions:
		return "", fmt.Errorf("discord: send: %w: give the bot View Channel, Send Messages and Send Messages in Threads in channel %s", err, target)
	case err != nil:
		return "", fmt.Errorf("discord: send: %w", err)
	}
	return sent.ID, nil
}

func errorCode(err error) int {
	if refusal, ok := errors.AsType[*apiError](err); ok {
		return refusal.code
	}
	return 0
}

// destination returns the id of the channel or thread that p goes to.
func (c *Client) destination(ctx context.Context, p channels.Post) (string, error) {
	if id := cmp.Or(p.Chat.Topic, p.Chat.ID); id != "" {
		return id, nil
	}
	var dm place
	body := map[string]string{"recipient_id": p.UserID}
	err := c.call(ctx, request{method: http.MethodPost, path: "/users/@me/channels", body: body, patience: sendPatience}, &dm)
	return dm.ID, err
}

// Typing shows the typing sign for ten seconds. It is not worth a retry.
func (c *Client) Typing(ctx context.Context, chat channels.Chat) error {
	path := "/channels/" + cmp.Or(chat.Topic, chat.ID) + "/typing"
	if err := c.call(ctx, request{method: http.MethodPost, path: path}, nil); err != nil {
		return fmt.Errorf("discord: typing: %w", err)
	}
	return nil
}

// escape makes text show as it is, unless it would then no longer fit.
func escape(text string) string {
	escaped := escapeFrom(text, true)
	if markdown.Len(escaped) > maxLength {
		return text
	}
	return escaped
}
