package proxy_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"gatebot/channels"
	"gatebot/internal/proxy"
	"gatebot/internal/testing/fake/fakefeed"
)

// A feed has a history and no queue.
type feed struct {
	*fakefeed.History
	noQueue
}

type noQueue struct{ proxy.Feed }

// A room is a chat behind Guesses, and the platform that it is on.
type room struct {
	history fakefeed.History
	guesses *proxy.Guesses
	chat    channels.Chat
	// last is the id that the assistant has for its latest post.
	last string

	outages atomic.Int32

	mu sync.Mutex
	// seen is all that the chat has been shown.
	seen []string
}

func (r *room) restart() {
	r.guesses = proxy.NewGuesses(feed{History: &r.history}, r, slog.New(slog.DiscardHandler))
}

func (r *room) show(what string) (id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen = append(r.seen, what)
	return fmt.Sprint("#", len(r.seen))
}

func (*room) Text(f proxy.Fields) string                   { return f.Get("text") }
func (*room) Edited(_, edit proxy.Fields) proxy.Fields     { return edit }
func (*room) MakeID(guessID string, n int) string          { return fmt.Sprint("held", n, guessID) }
func (*room) IsMadeUp(id string) (guessID string, ok bool) { return "", strings.HasPrefix(id, "held") }

func (r *room) Send(_ context.Context, d proxy.Draft) (string, error) {
	if r.outages.Load() > 0 {
		r.outages.Add(-1)
		return "", errors.New("unreachable")
	}
	m := channels.Message{Chat: d.Chat, ID: r.show(r.Text(d.Fields))}
	if d.ReplyTo != "" {
		m.ReplyTo = &channels.Quote{ID: d.ReplyTo}
	}
	r.guesses.Said(m)
	return m.ID, nil
}

func (r *room) Delete(_ context.Context, _ channels.Chat, id string) error {
	r.show("delete " + id)
	return nil
}

// play acts out a step: an event in the chat, or a call of the assistant's.
func (r *room) play(t *testing.T, step string) {
	verb, rest, _ := strings.Cut(step, " ")
	verb, replyTo, _ := strings.Cut(verb, ">")
	fields := proxy.Fields{}
	fields.Set("text", strings.ReplaceAll(rest, "WORD", proxy.DeclineWord))
	switch verb {
	case "guess", "tag":
		item := proxy.Item{Event: channels.Event{Message: &channels.Message{Chat: r.chat, ID: rest}}, Wake: true, Guess: verb == "guess"}
		r.history.Add(item)
		r.guesses.Served(item)
	case "post":
		d := proxy.Draft{Chat: r.chat, ReplyTo: replyTo, Fields: fields}
		if r.last = r.guesses.Hold(d); r.last == "" {
			r.last, _ = r.Send(t.Context(), d)
		}
	case "edit":
		if id, err := r.guesses.Edit(r.chat, r.last, fields); err != nil {
			r.show("error")
		} else if id != "" {
			r.show(id + " becomes " + rest)
		}
	case "delete":
		if id := r.guesses.Delete(r.chat, r.last); id != "" {
			r.show("delete " + id)
		}
	case "type":
		if !r.guesses.HidesTyping(r.chat) {
			r.show("typing")
		}
	case "react":
		if !r.guesses.HidesReaction(r.chat, rest) {
			r.show("reaction to " + rest)
		}
	case "wait":
		d, _ := time.ParseDuration(rest)
		time.Sleep(d)
		synctest.Wait()
	case "outage":
		r.outages.Add(1)
	case "stop":
		r.guesses.Close()
	case "restart":
		r.restart()
	default:
		t.Fatalf("%q is no step", step)
	}
}

func TestWhatTheChatSeesOfAGuess(t *testing.T) {
	const failed = "⚠️ Agent couldn't generate a response."
	for name, tt := range map[string]struct{ steps, seen, declined string }{
		"a decline":             {"guess g; react g; type; post WORD; type; react g; edit **WORD**; delete", "", "g"},
		"a streamed decline":    {"guess g; post NO; wait 4s; edit NOTHING; wait 4s; edit NOTHINGTO; wait 1m; edit WORD; wait 1m", "", "g"},
		"a slow decline":        {"guess g; wait 20m; type; post WORD; react g", "", "g"},
		"a preview left behind": {"guess g; post NOT; post WORD; wait 1m", "", "g"},
		"a status line":         {"guess g; post Working; delete; wait 1m; post WORD", "", "g"},
		"a posted placeholder":  {"guess g; post One moment; tag t; edit WORD; delete", "One moment; delete #1", "g"},
		"a failed turn":         {"guess g; post Working; post " + failed + "; react g; type; wait 1m; guess h; post WORD", "", "h"},

		"a real answer":               {"guess g; type; post No; react g", "No; reaction to g", ""},
		"a preview that is real":      {"guess g; post NOT; edit NOT today; edit NOT today, Lera; delete", "NOT today; #1 becomes NOT today, Lera; delete #1", ""},
		"a change of mind":            {"guess g; post WORD; edit WORD, but it shuts at 6", "NOTHINGTOADD, but it shuts at 6", "g"},
		"a short answer":              {"guess g; post NO; wait 6s; edit NO, sorry", "NO; #1 becomes NO, sorry", ""},
		"a short answer and more":     {"guess g; post NO; post It is shut; wait 1m", "NO; It is shut", ""},
		"a short answer at a stop":    {"guess g; post NO; stop; guess h; post NOT", "NO; NOT", ""},
		"a short answer in an outage": {"guess g; post NO; outage; outage; wait 1m", "NO", ""},
		"an edit that fails":          {"guess g; post NOTH; outage; edit NOTHING is open; edit NOTHING is open", "error; NOTHING is open", ""},

		"a tag":                          {"tag t; react t; type; post NO; edit WORD", "reaction to t; typing; NO; #3 becomes WORD", ""},
		"nothing asked":                  {"type; post WORD", "typing; NOTHINGTOADD", ""},
		"a tag after a decline":          {"guess g; post WORD; tag t; type; post WORD", "typing; NOTHINGTOADD", "g"},
		"a tag after an answer":          {"tag s; post a; guess g; post b; tag t; post WORD", "a; b; NOTHINGTOADD", ""},
		"a tag after silence":            {"guess g; wait 5m; tag t; post WORD", "NOTHINGTOADD", ""},
		"a tag that fails":               {"guess g; tag t; post " + failed, failed, ""},
		"a reply to the tag":             {"guess g; tag t; post>t WORD; post>g WORD", "NOTHINGTOADD", "g"},
		"guesses before a tag":           {"guess g; guess h; tag t; post WORD; post WORD; type; post a", "typing; a", "g h"},
		"a guess behind a tag":           {"tag t; guess g; type; post a; post b; type; react g; post WORD", "typing; a; b", "g"},
		"a guess between tags":           {"tag t; guess g; post a; tag u; post WORD; post b", "a; b", "g"},
		"a tag answered first":           {"guess g; tag t; post a; type; post WORD", "a", "g"},
		"one of two guesses":             {"guess g; guess h; post a; post WORD", "a", "h"},
		"a guess queued behind a tag":    {"tag t; guess g; post a; post>t WORD", "a", "g"},
		"a tag queued behind a guess":    {"guess g; tag t; post WORD; post>g NO; guess h; type", "NO", "g"},
		"a guess queued behind a guess":  {"guess g; guess h; post WORD; post>g WORD", "", "g h"},
		"a decline given twice":          {"guess g; post>g WORD; tag t; post>g WORD", "", "g"},
		"a short answer after a decline": {"guess g; post WORD; post NO; wait 6s", "NO", "g"},
		"a reaction on request":          {"guess g; post WORD; wait 5m; tag t; react g", "reaction to g", "g"},

		"a restart before a decline":      {"guess g; restart; type; react g; post WORD; restart; edit WORD.; delete", "", "g"},
		"a restart within a decline":      {"guess g; post NOTH; restart; edit WORD", "", "g"},
		"a restart within an answer":      {"guess g; post NOTH; restart; edit NOTHING is; edit NOTHING is open", "NOTHING is; #1 becomes NOTHING is open", ""},
		"a restart before a tag's answer": {"guess g; post WORD; tag t; restart; post WORD", "NOTHINGTOADD", "g"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := &room{chat: channels.Chat{ID: "family"}}
				r.restart()
				for step := range strings.SplitSeq(tt.steps, "; ") {
					r.play(t, step)
				}
				if seen := strings.Join(r.seen, "; "); seen != tt.seen {
					t.Errorf("the chat saw %q, want %q", seen, tt.seen)
				}
				if declined := r.history.Declines(); !slices.Equal(declined, strings.Fields(tt.declined)) {
					t.Errorf("%q were declined, want %q", declined, tt.declined)
				}
			})
		})
	}
}
