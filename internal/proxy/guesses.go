package proxy

import (
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gatebot/channels"
	"gatebot/internal/recent"
)

// turnTime is how long the assistant is taken to be working on a message that it
// has not answered.
const turnTime = 3 * time.Minute

// Guesses keeps an assistant's work on a guess out of the chat until it gives a
// real answer. A platform's proxy asks it about each call that the chat would see.
//
// A call says at most which message it replies to. Where it does not, Guesses
// goes by the order of the conversation's requests.
type Guesses struct {
	feed     Feed
	platform Platform
	log      *slog.Logger

	// served and posts are by messageKey. They add to what the feed stores, and
	// a restart may lose them.
	served *recent.Map[served]
	posts  *recent.Map[*post]

	// closed says that gatebot is stopping, so no post can wait.
	closed atomic.Bool

	mu sync.Mutex
	// waiting has the held posts that are sent unless an edit comes, oldest first.
	waiting []*post
}

// NewGuesses returns the Guesses of the assistant that reads feed.
func NewGuesses(feed Feed, platform Platform, log *slog.Logger) *Guesses {
	return &Guesses{feed: feed, platform: platform, log: log, served: recent.New[served](1000), posts: recent.New[*post](1000)}
}

// served is what is known of a request that was served since the start.
type served struct {
	chat channels.Chat
	time time.Time
	// answered says that a post was taken for the answer to this very request, and
	// failed that one said that its turn had failed.
	answered, failed bool
}

func messageKey(chat channels.Chat, id string) string { return chat.ID + ":" + id }

// A request is a message that woke the assistant.
type request struct {
	Request
	chat channels.Chat
}

func (r request) isRecent() bool { return time.Since(r.Time) < turnTime }

func (r request) isOpen() bool { return r.isRecent() && !r.Answered && !r.Declined }

// isCurrentGuess allows for a very slow turn, and for calls that trail an answer.
func (r request) isCurrentGuess() bool {
	return r.Guess && (r.isRecent() || !r.Answered && !r.Declined)
}

func (r request) isOpenGuess() bool { return r.Guess && r.isOpen() }

func (r request) isOpenInvite() bool { return !r.Guess && r.isOpen() }

// Served notes that the assistant is being given an item.
func (g *Guesses) Served(item Item) {
	e, wake := item.Event, item.Wake
	if item.Resend != nil {
		e, wake = *item.Resend, true
	}
	m := e.Message
	if !wake || m == nil {
		return
	}
	key := messageKey(m.Chat, m.ID)
	s, _ := g.served.Get(key)
	s.chat, s.time = m.Chat, time.Now()
	g.served.Put(key, s)
}

// requests lists a conversation's requests, oldest first, and gives the index of
// the one with this id, or -1.
func (g *Guesses) requests(chat channels.Chat, id string) (all []request, named int) {
	if s, ok := g.served.Get(messageKey(chat, id)); ok {
		chat = s.chat // on Telegram, a call that names a message need not name its topic
	}
	stored := g.feed.Requests(chat)
	if len(stored) == 0 && chat.Topic != "" {
		// The call names a thread of replies, or one that the assistant has just opened.
		chat.Topic = ""
		stored = g.feed.Requests(chat)
	}
	for _, r := range stored {
		if s, ok := g.served.Get(messageKey(chat, r.ID)); ok {
			r.Time = s.time
			r.Answered = s.answered || r.Answered && !r.Guess // the post since a guess may have been for another request
			r.Declined = r.Declined || s.failed               // a failed turn is hidden like a declined one
		}
		all = append(all, request{r, chat})
	}
	return all, slices.IndexFunc(all, func(r request) bool { return r.ID == id })
}

// guessBehind returns the guess that a new post with this meaning would be for.
//
// A reply to a request that has had its answer proves little: Hermes answers the
// messages that queued up behind one as replies to that one.
func (g *Guesses) guessBehind(d Draft, m meaning) (guess request, ok bool) {
	all, named := g.requests(d.Chat, d.ReplyTo)
	open := slices.IndexFunc(all, request.isOpenGuess)
	invited := slices.ContainsFunc(all, request.isOpenInvite)
	switch {
	case named >= 0 && !all[named].Answered && !all[named].Declined:
		return all[named], all[named].Guess
	case m == failure && (invited || named >= 0 && !all[named].Guess):
		return request{}, false // only a guess asks for DeclineWord, but any turn can fail
	case open >= 0:
		return all[open], true
	case named >= 0:
		return all[named], all[named].Guess && (m != unsure || !invited)
	case len(all) > 0 && !invited:
		last := all[len(all)-1]
		return last, last.isCurrentGuess()
	}
	return request{}, false
}

// guessOf is guessBehind for a post that may have been matched to its request before.
func (g *Guesses) guessOf(d Draft, m meaning) (guess request, ok bool) {
	if all, i := g.requests(d.Chat, d.ReplyTo); i >= 0 {
		return all[i], all[i].Guess
	}
	return g.guessBehind(d, m)
}

// Said tells the feed what the assistant has posted or edited, and notes which
// request a new post answers.
func (g *Guesses) Said(m channels.Message) {
	defer g.feed.Said(m)
	if !m.Edited.IsZero() {
		return
	}
	var replyTo string
	if m.ReplyTo != nil {
		replyTo = m.ReplyTo.ID
	}
	all, i := g.requests(m.Chat, replyTo)
	if i < 0 || all[i].Declined {
		i = slices.IndexFunc(all, request.isOpenInvite)
	}
	if i < 0 {
		i = slices.IndexFunc(all, request.isOpenGuess)
	}
	if i < 0 {
		return
	}
	r := all[i]
	g.served.Put(messageKey(r.chat, r.ID), served{chat: r.chat, time: r.Time, answered: true})
	g.posts.Put(messageKey(m.Chat, m.ID), &post{realID: m.ID, draft: Draft{Chat: m.Chat, ReplyTo: r.ID}})
}

// HidesTyping reports whether a typing sign in this conversation would be for a guess.
func (g *Guesses) HidesTyping(chat channels.Chat) bool {
	all, _ := g.requests(chat, "")
	if len(all) == 0 || slices.ContainsFunc(all, request.isOpenInvite) {
		return false
	}
	return all[len(all)-1].isCurrentGuess() || slices.ContainsFunc(all, request.isOpenGuess)
}

// HidesReaction reports whether the assistant's reaction to this message would
// acknowledge a guess.
func (g *Guesses) HidesReaction(chat channels.Chat, id string) bool {
	all, i := g.requests(chat, id)
	switch {
	case i < 0 || !all[i].Guess:
		return false
	case !all[i].isRecent():
		return !slices.ContainsFunc(all, request.isOpenInvite) // which may ask for the reaction
	}
	// Beside an invited message, the post that seemed to answer it may not have.
	return !all[i].Answered || all[i].Declined || slices.ContainsFunc(all, func(r request) bool { return !r.Guess && r.isRecent() })
}
