// Package discordapi is gatebot's one connection to Discord. It is the channel
// that package channels/discord wraps, and it lets the proxy share that
// channel's gateway session.
//
// REST calls go through discordgo, which tracks the rate-limit buckets. The
// gateway client is our own, because discordgo v0.28.1's loses messages: it
// ends the very session that it then tries to resume, ignores
// resume_gateway_url, retries fatal close codes for ever, and can deadlock in
// its handshake. Events are decoded here as well, since its types fail on
// components newer than the library.
package discordapi

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"

	"gatebot/channels"
	"gatebot/internal/httpx"
)

const platform = "discord"

var errToken = errors.New("discord refused the bot token: reset it on the Bot page of " +
	"https://discord.com/developers/applications and put the new one in discord.token or DISCORD_BOT_TOKEN")

// A Client is one bot account.
type Client struct {
	token string
	root  *url.URL
	log   *slog.Logger
	rest  *discordgo.Session
	files *http.Client

	directory directory
	sharing   sharing
	outage    atomic.Pointer[error]
	backfills func(channels.Chat) bool
}

var (
	_ channels.Channel      = (*Client)(nil)
	_ channels.Monitor      = (*Client)(nil)
	_ channels.Reactor      = (*Client)(nil)
	_ channels.ThreadReader = (*Client)(nil)
)

// New checks its arguments and makes no request. apiURL may be empty, and log nil.
func New(token, apiURL string, log *slog.Logger) (*Client, error) {
	token = strings.TrimPrefix(strings.TrimSpace(token), "Bot ")
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("discord.token is empty or has a stray character: copy it again from the Bot page of the developer portal")
	}
	root, err := url.Parse(strings.TrimSuffix(strings.TrimRight(cmp.Or(apiURL, "https://discord.com/api"), "/"), "/v10"))
	if err != nil || root.Host == "" || root.Scheme != "http" && root.Scheme != "https" {
		return nil, errors.New(`discord.api_url is no HTTP address: write it like "https://discord.com/api"`)
	}
	rest, err := discordgo.New("Bot " + token)
	if err != nil {
		return nil, fmt.Errorf("discord: %w", err)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 64
	transport.ResponseHeaderTimeout = time.Minute
	rest.Client.Transport = transport
	// Its own retries ignore the context, and its log goes past ours.
	rest.ShouldRetryOnRateLimit, rest.MaxRestRetries, rest.LogLevel = false, 0, -1

	return &Client{
		token:     token,
		root:      root,
		log:       cmp.Or(log, slog.New(slog.DiscardHandler)),
		rest:      rest,
		files:     &http.Client{Transport: transport},
		directory: directory{places: map[string]place{}, roles: map[string]role{}},
		sharing:   newSharing(),
		backfills: func(channels.Chat) bool { return true },
	}, nil
}

// Identify checks the token and says whose it is.
func (c *Client) Identify(ctx context.Context) (channels.Identity, error) {
	var me user
	r := request{method: http.MethodGet, path: "/users/@me"}
	err := c.call(ctx, r, &me)
	for isTransient(err) && ctx.Err() == nil {
		c.log.Warn("Discord cannot be reached; still trying", "error", err)
		r.patience = 10 * time.Minute
		err = c.call(ctx, r, &me)
	}
	switch {
	case ctx.Err() != nil:
		return channels.Identity{}, ctx.Err()
	case errors.Is(err, errToken):
		return channels.Identity{}, errToken
	case err != nil || me.ID == "":
		return channels.Identity{}, fmt.Errorf("%s does not answer as Discord's API does; check discord.api_url: %w",
			c.root.Redacted(), cmp.Or(err, errBadAnswer))
	}
	c.directory.setSelf(me, me.ID)
	return channels.Identity{ID: me.ID, Name: me.name(), Handle: me.Username}, nil
}

// Problem says why Receive gets no events, or is nil. One lost socket is no problem.
func (c *Client) Problem() error {
	if err := c.outage.Load(); err != nil {
		return *err
	}
	return nil
}

func messagePath(channelID, messageID string) string {
	return "/channels/" + url.PathEscape(channelID) + "/messages/" + url.PathEscape(messageID)
}

// Open downloads an attachment. The link is signed, and needs no token.
func (c *Client) Open(ctx context.Context, m channels.Media) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, m.Ref, nil)
	if err != nil || req.URL.Host == "" {
		return nil, fmt.Errorf("discord: this %s has no file to download", m.Kind)
	}
	resp, err := c.files.Do(req)
	if err != nil {
		return nil, fmt.Errorf("discord: download: %w", httpx.Cause(err))
	}
	if resp.StatusCode != http.StatusOK {
		resp.Body.Close()
		return nil, fmt.Errorf("discord: download: HTTP %d; the file was deleted or its link has expired", resp.StatusCode)
	}
	return resp.Body, nil
}

// Root returns the REST root, with no version.
func (c *Client) Root() *url.URL { return c.root.JoinPath() }

// Transport returns the pool of connections to Discord.
func (c *Client) Transport() http.RoundTripper { return c.files.Transport }

// Sign returns a signature of text, keyed by the bot's token.
func (c *Client) Sign(text string) string {
	mac := hmac.New(sha256.New, []byte(c.token))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// HasToken reports whether token, with or without "Bot ", is this bot's.
func (c *Client) HasToken(token string) bool {
	return subtle.ConstantTimeCompare([]byte(strings.TrimPrefix(token, "Bot ")), []byte(c.token)) == 1
}
