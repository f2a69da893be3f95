package proxy

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"gatebot/channels"
	"gatebot/internal/httpx"
)

const (
	// editPatience is how long a post that may be a preview waits for its edit.
	editPatience = 5 * time.Second
	// maxTries bounds the attempts to send a post that no edit came for.
	maxTries    = 60
	callTimeout = 20 * time.Second
	// IDsPerGuess is how many held posts of one guess get ids of their own.
	IDsPerGuess = 8
)

// A Platform is what Guesses needs to know of Telegram or Discord.
type Platform interface {
	// Text returns the words of a post, with any markup.
	Text(f Fields) string
	// Edited returns the fields that would post what an edit leaves. post may be nil.
	Edited(post, edit Fields) Fields
	// MakeID returns a message id for a guess's nth held post.
	MakeID(guessID string, n int) string
	// IsMadeUp reports whether an id came from MakeID, even before a restart, and
	// names its guess if the id shows that.
	IsMadeUp(id string) (guessID string, ok bool)
	// Send posts a draft, and hands the message to [Guesses.Said].
	Send(ctx context.Context, d Draft) (id string, err error)
	Delete(ctx context.Context, chat channels.Chat, id string) error
}

// A Draft is a post of the assistant's that the chat has not seen.
type Draft struct {
	Chat    channels.Chat
	ReplyTo string
	Fields  Fields
}

// A post is a message that the assistant takes for posted.
type post struct {
	mu    sync.Mutex // held through calls to the platform, so that it is sent once
	draft Draft
	// realID is empty while the chat does not have it.
	realID string
	// timer is set while it is among the waiting.
	timer *time.Timer
	// afterDecline says that its guess was declined before it began to wait.
	afterDecline bool
}

// Hold takes a post that must not reach the chat, or not yet, and returns the id
// to tell the assistant. It returns "" for a post that is to be relayed.
func (g *Guesses) Hold(d Draft) (madeUpID string) {
	m := meaningOf(g.platform.Text(d.Fields))
	var guess request
	var held bool
	if m != answer && (m != unsure || !g.closed.Load()) {
		guess, held = g.guessBehind(d, m)
	}
	if !held {
		g.flush(func(p *post) bool { return p.draft.Chat.Key() == d.Chat.Key() }, maxTries) // what was held comes first
		return ""
	}
	d.ReplyTo = guess.ID
	p := &post{draft: d}
	p.mu.Lock()
	defer p.mu.Unlock()
	g.withhold(p, guess, m)
	return g.name(p)
}

// name gives a held post an id that no other has.
func (g *Guesses) name(p *post) (id string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for n := range IDsPerGuess {
		id = g.platform.MakeID(p.draft.ReplyTo, n)
		if _, taken := g.posts.Get(messageKey(p.draft.Chat, id)); !taken {
			break
		}
	}
	g.posts.Put(messageKey(p.draft.Chat, id), p)
	return id
}

// withhold acts on the meaning of a post that is kept out of the chat.
func (g *Guesses) withhold(p *post, guess request, m meaning) {
	switch {
	case m == unsure:
		p.afterDecline = guess.Declined
		g.await(p, maxTries)
	case m == decline && !guess.Declined:
		g.feed.Declined(guess.chat, guess.ID)
	case m == failure:
		g.served.Put(messageKey(guess.chat, guess.ID), served{chat: guess.chat, time: guess.Time, failed: true})
		g.log.Warn("the assistant failed on a guess; kept its notice out of the chat, so see its own log", "chat", guess.chat.Key())
	}
}

// Edit takes an edit of the message with this id. It returns the id under which
// to relay the edit, or "" if the assistant is to be told that it is done. A
// held post that becomes a real answer is posted whole, and a real post that
// becomes DeclineWord is deleted.
func (g *Guesses) Edit(chat channels.Chat, id string, edit Fields) (realID string, err error) {
	p := g.post(chat, id)
	p.mu.Lock()
	defer p.mu.Unlock()
	g.stopWaiting(p)
	fields := g.platform.Edited(p.draft.Fields, edit)
	text := g.platform.Text(fields)
	m := meaningOf(text)
	var guess request
	var guessed bool
	if m != answer {
		guess, guessed = g.guessOf(p.draft, m)
	}
	if p.realID != "" {
		if !guessed || m != decline && m != preview {
			return p.realID, nil
		}
		if err := g.takeBack(p); err != nil {
			return "", err
		}
		g.posts.Put(messageKey(chat, id), p)
	}
	p.draft.Fields = fields
	switch {
	case guessed:
		g.withhold(p, guess, m)
	case m == unsure:
		g.await(p, maxTries)
	case m == answer && text != "":
		err = g.send(p)
	}
	return "", err
}

// takeBack deletes a placeholder that has turned out to be for a decline.
func (g *Guesses) takeBack(p *post) error {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	err := g.platform.Delete(ctx, p.draft.Chat, p.realID)
	if err == nil {
		p.realID = ""
	}
	return err
}

// Delete returns the id under which to relay the deletion of a message, or "" if
// the chat never had it.
func (g *Guesses) Delete(chat channels.Chat, id string) (realID string) {
	p := g.post(chat, id)
	p.mu.Lock()
	defer p.mu.Unlock()
	g.stopWaiting(p)
	return p.realID
}

// Find returns the id under which the chat has a message. For a held post it
// returns "", and its fields if they are still known.
func (g *Guesses) Find(chat channels.Chat, id string) (realID string, held Fields) {
	p := g.post(chat, id)
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.realID, p.draft.Fields
}

// post returns what is known of any message, which after a restart is only what its id shows.
func (g *Guesses) post(chat channels.Chat, id string) *post {
	g.mu.Lock()
	defer g.mu.Unlock()
	if p, known := g.posts.Get(messageKey(chat, id)); known {
		return p
	}
	guessID, madeUp := g.platform.IsMadeUp(id)
	if !madeUp {
		return &post{realID: id, draft: Draft{Chat: chat}}
	}
	p := &post{draft: Draft{Chat: chat, ReplyTo: guessID}}
	g.posts.Put(messageKey(chat, id), p)
	return p
}

// send puts a held post in the chat. It does not end with the assistant's call,
// which would lose the post's id.
func (g *Guesses) send(p *post) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	if p.realID, err = g.platform.Send(ctx, p.draft); err == nil {
		p.draft.Fields = nil
	}
	return err
}

// await sends a post after editPatience, unless by then it is edited or deleted,
// or its guess is declined.
func (g *Guesses) await(p *post, tries int) {
	var timer *time.Timer
	timer = time.AfterFunc(editPatience, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.timer == timer {
			g.sendWaiting(p, tries-1)
		}
	})
	p.timer = timer
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting = append(g.waiting, p)
}

func (g *Guesses) sendWaiting(p *post, retries int) {
	g.stopWaiting(p)
	if all, i := g.requests(p.draft.Chat, p.draft.ReplyTo); i >= 0 && all[i].Declined && !p.afterDecline {
		return // DeclineWord came as a post of its own
	}
	err := g.send(p)
	refused, ok := errors.AsType[*RefusedError](err)
	final := ok && refused.Status < http.StatusInternalServerError && refused.Status != http.StatusTooManyRequests
	switch {
	case err == nil:
	case retries > 0 && !final:
		g.await(p, retries)
	default:
		g.log.Warn("could not post the assistant's short answer to a guess", "chat", p.draft.Chat.Key(), "error", httpx.Cause(err))
	}
}

func (g *Guesses) stopWaiting(p *post) {
	if p.timer == nil {
		return
	}
	p.timer.Stop()
	p.timer = nil
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting = slices.DeleteFunc(g.waiting, func(other *post) bool { return other == p })
}

// flush sends the waiting posts that fit. A post's Chat never changes, so fits may read it.
func (g *Guesses) flush(fits func(*post) bool, retries int) {
	g.mu.Lock()
	due := slices.DeleteFunc(slices.Clone(g.waiting), func(p *post) bool { return !fits(p) })
	g.mu.Unlock()
	for _, p := range due {
		p.mu.Lock()
		if p.timer != nil {
			g.sendWaiting(p, retries)
		}
		p.mu.Unlock()
	}
}

// Close sends the posts that still wait for an edit, as they may be whole answers.
func (g *Guesses) Close() {
	g.closed.Store(true)
	g.flush(func(*post) bool { return true }, 0)
}
