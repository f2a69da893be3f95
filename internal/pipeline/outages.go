package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/config"
)

const (
	// retryAgentAfter is how long messages avoid a routed agent that has failed.
	retryAgentAfter = 30 * time.Second
	// noticeGap keeps something that comes and goes from flooding the owners.
	noticeGap = 10 * time.Minute
)

// outages tracks which models and agents are failing, so that each outage is
// logged and told to the owners once, and its end once.
type outages struct {
	log    *slog.Logger
	notify func(text string)

	mu sync.Mutex
	by map[part]*outage
}

// A part is something that can fail.
type part struct{ kind, name string }

func (p part) String() string { return strings.TrimSpace(p.kind + " " + p.name) }

type outage struct {
	// failed is when it last failed, or zero if it has worked since.
	failed time.Time
	// told says that the owners know of this outage, and toldAt is when they last heard of one.
	told   bool
	toldAt time.Time
}

// noteVerdict learns from a verdict whether the models, transcription and the history work.
func (o *outages) noteVerdict(in gate.Input, v gate.Verdict) {
	model := in.Policy.Model
	const forwarding = "messages are being forwarded unjudged"
	switch {
	case v.Joined:
	case v.Cause == decision.UnsupportedInput, v.Cause == decision.Loading:
		o.log.Debug("no decision", "model", model, "cause", v.Cause, "detail", v.Detail) // no fault, and it passes
	case v.Cause == noTranscript:
		o.fail(part{kind: "transcription"}, v.Detail, "voice notes are being forwarded unheard")
	case v.Cause == noHistory:
		o.fail(part{kind: "history"}, v.Detail, forwarding)
	case v.Cause != "" && v.Scores != nil:
		o.fail(part{"model", model}, describe(v.Cause, v.Detail), "the fallback is answering")
	case v.Cause != "":
		o.fail(part{"model", model}, describe(v.Cause, v.Detail), forwarding)
	case v.Scores != nil:
		o.recover(part{"model", model})
		o.recover(part{kind: "history"})
	}
	switch c := v.Confirmation; {
	case c == nil, c.Cause == decision.UnsupportedInput, c.Cause == decision.Loading:
	case c.Cause != "":
		o.fail(part{"model", c.Model}, describe(c.Cause, c.Detail), "guesses are passing unconfirmed")
	default:
		o.recover(part{"model", c.Model})
	}
	if in.Messages[0].Transcript != "" {
		o.recover(part{kind: "transcription"})
	}
}

func describe(cause decision.Cause, detail string) string {
	return strings.TrimSuffix(string(cause)+": "+detail, ": ")
}

func (o *outages) noteAgent(name string, err error) {
	if err == nil {
		o.recover(part{"agent", name})
		return
	}
	o.fail(part{"agent", name}, err.Error(), "it is not answering messages")
}

func (o *outages) fail(p part, cause, effect string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	state := cmp.Or(o.by[p], &outage{})
	o.by[p] = state
	if state.failed.IsZero() {
		o.log.Warn(fmt.Sprintf("%s is down; %s", p, effect), "cause", cause)
	}
	state.failed = time.Now()
	if !state.told && time.Since(state.toldAt) > noticeGap {
		state.told, state.toldAt = true, state.failed
		o.notify(fmt.Sprintf("gatebot: %s is down; %s.\nCause: %s", p, effect, cause))
	}
}

func (o *outages) recover(p part) {
	o.mu.Lock()
	defer o.mu.Unlock()
	state := o.by[p]
	if state == nil || state.failed.IsZero() {
		return
	}
	o.log.Info(fmt.Sprintf("%s has recovered", p))
	if state.told {
		o.notify(fmt.Sprintf("gatebot: %s has recovered.", p))
	}
	state.failed, state.told = time.Time{}, false
}

// keepOnly forgets the agents and models that a new config does not have.
func (o *outages) keepOnly(cfg *config.Config) {
	o.mu.Lock()
	defer o.mu.Unlock()
	maps.DeleteFunc(o.by, func(p part, _ *outage) bool {
		_, isAgent := cfg.Agents[p.name]
		return p.kind == "agent" && !isAgent || p.kind == "model" && !slices.Contains(cfg.Models(), p.name)
	})
}

// agentsDown lists the agents that failed too lately to be tried again.
func (o *outages) agentsDown() (names []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for p, state := range o.by {
		if p.kind == "agent" && time.Since(state.failed) < retryAgentAfter {
			names = append(names, p.name)
		}
	}
	return names
}

// current lists all that is failing, such as "agent main".
func (o *outages) current() (parts []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for p, state := range o.by {
		if !state.failed.IsZero() {
			parts = append(parts, p.String())
		}
	}
	slices.Sort(parts)
	return parts
}

// tellOwners sends each owner a private notice.
func (p *Pipeline) tellOwners(text string) {
	for _, owner := range p.Settings().Config.Owners {
		if pl := p.platforms[owner.Platform]; pl != nil {
			p.spawn(func(ctx context.Context) {
				if pl.await() {
					pl.env.Tell(ctx, channels.Post{Chat: channels.Chat{Platform: pl.name, Private: true}, UserID: owner.UserID, Text: text})
				}
			})
		}
	}
}
