// Package telegram receives and sends as a Telegram bot, by long polling.
package telegram

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-telegram/bot"

	"gatebot/channels"
	"gatebot/internal/platform/botapi"
)

// Config sets up a Channel.
type Config struct {
	Token string
	// APIURL is the Bot API's root. Empty means Telegram's own.
	APIURL string
	// Log gets outages and set-up mistakes. Nil means slog.Default.
	Log *slog.Logger
}

// A Channel is one Telegram bot.
type Channel struct {
	api  botapi.Endpoint
	http client
	bot  *bot.Bot
	log  *slog.Logger

	moved sync.Map // a supergroup's id, by the id that it had as a group

	mu        sync.Mutex
	me        channels.Identity
	kinds     []string           // of update to ask for; nil until Telegram has told its last list
	interrupt context.CancelFunc // ends the poll in flight
	problem   error
}

var (
	_ channels.Channel = (*Channel)(nil)
	_ channels.Monitor = (*Channel)(nil)
	_ channels.Reactor = (*Channel)(nil)
)

var errToken = errors.New("the token was refused by Telegram; get the current one from @BotFather (/mybots, API Token) and put it in TELEGRAM_BOT_TOKEN or telegram.token")

// New checks the config. It makes no request.
func New(cfg Config) (*Channel, error) {
	api, err := botapi.NewEndpoint(cfg.Token, cfg.APIURL)
	if err != nil {
		return nil, err
	}
	c := &Channel{
		api: api, log: cmp.Or(cfg.Log, slog.Default()),
		http:  client{&http.Client{Transport: botapi.NewTransport()}},
		kinds: withOwnKinds(nil), interrupt: func() {},
	}
	c.bot, err = bot.New(api.Token, bot.WithServerURL(api.Root), bot.WithHTTPClient(callTimeout, c.http), bot.WithSkipGetMe())
	if err != nil {
		return nil, api.Scrub(err)
	}
	return c, nil
}

// Identify checks the token and says whose it is.
func (c *Channel) Identify(ctx context.Context) (channels.Identity, error) {
	var wait backoff
	var warned notices
	for {
		user, err := c.bot.GetMe(ctx)
		switch {
		case ctx.Err() != nil:
			return channels.Identity{}, ctx.Err()
		case errors.Is(err, bot.ErrorUnauthorized):
			return channels.Identity{}, errToken
		case isTransient(err):
			warned.once(c.log, noticeOutage, c.api.Scrub(err))
			wait.sleep(ctx, err)
			continue
		case err != nil:
			return channels.Identity{}, fmt.Errorf("no Bot API answers at telegram.api_url; check it and the token: %w", c.api.Scrub(err))
		}
		if !user.CanReadAllGroupMessages {
			c.log.Warn("Telegram's privacy mode is on, so in groups the gate hears only commands and replies to the bot; " +
				"send /setprivacy to @BotFather, choose Disable and add the bot to each group again, or make the bot an admin")
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.me = channels.Identity{
			ID:   strconv.FormatInt(user.ID, 10),
			Name: strings.TrimSpace(user.FirstName + " " + user.LastName), Handle: user.Username,
		}
		return c.me, nil
	}
}

// notices keeps a fault that comes and goes from filling the log.
type notices map[string]time.Time

// once logs a warning, unless its cause was last seen a short while ago.
func (n *notices) once(log *slog.Logger, warning string, err error) {
	if *n == nil {
		*n = notices{}
	}
	if time.Since((*n)[warning]) > 10*time.Minute {
		log.Warn(warning, "error", err)
	}
	(*n)[warning] = time.Now()
}
