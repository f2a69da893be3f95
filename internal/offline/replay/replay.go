// Package replay runs the gate over a recorded chat, as if each message had
// arrived at its own time. It calls no agent.
package replay

import (
	"context"
	"iter"
	"slices"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/offline/transcript"
)

// A Step is one record and what the gate made of it.
type Step struct {
	transcript.Record
	// Input is what the gate was given: the message or its whole album, the
	// history and the policy. A Step owns it, so it may be kept.
	Input gate.Input
	// Verdict is zero for the assistant's own messages. The parts of an album
	// share one, which is marked Joined in all but the first.
	Verdict gate.Verdict
	// Settled holds the earlier steps, held under Policy.Wait, whose verdict this one changed.
	Settled []Step

	// open says that a later message may still change the verdict.
	open bool
}

// Own reports whether the assistant wrote the message, which is then not judged.
func (s Step) Own() bool { return s.Message.Sender.Role == channels.Assistant }

// A Replay holds what the gate would remember of each conversation. It is not
// safe for concurrent use.
type Replay struct {
	// Live makes Run yield a held step at once, for a chat that is still being
	// typed. What becomes of it is then in a later step's Settled.
	Live bool

	gate   *gate.Gate
	policy func(channels.Chat) gate.Policy
	chats  *chats
}

// New returns a replay with no history. Every chat counts as allowed, and one
// in shadow mode gets the verdicts that the gate would give.
func New(g *gate.Gate, policy func(channels.Chat) gate.Policy) *Replay {
	return &Replay{gate: g, policy: policy, chats: newChats()}
}

// albumReach is how many records ahead the parts of an album are looked for.
// An album has ten at most, and other messages may come between them.
const albumReach = 40

// Run yields a step for each record, in order. It reads ahead only for albums,
// and to see what becomes of a held message. It ends at the first error, which
// is the stream's or ctx's.
func (r *Replay) Run(ctx context.Context, records transcript.Records) iter.Seq2[Step, error] {
	return func(yield func(Step, error) bool) {
		var queue []*Step
		drain := func(all bool) bool {
			for len(queue) > 0 && (all || r.Live || !queue[0].open || len(queue) > maxHeldBack) {
				step := queue[0]
				queue[0], queue = nil, queue[1:]
				if !yield(*step, nil) {
					return false
				}
			}
			return true
		}
		for step, err := range r.judged(ctx, records) {
			if err != nil {
				if drain(ctx.Err() == nil) {
					yield(Step{}, err)
				}
				return
			}
			if queue = append(queue, step); !drain(false) {
				return
			}
		}
		drain(true)
	}
}

// judged is Run with each step's first verdict.
func (r *Replay) judged(ctx context.Context, records transcript.Records) iter.Seq2[*Step, error] {
	return func(yield func(*Step, error) bool) {
		var queue []*Step
		drain := func(all bool) bool {
			for len(queue) > 0 && (all || queue[0].Message.Album == "" || len(queue) > albumReach) {
				step := r.next(ctx, queue)
				queue = slices.Delete(queue, 0, 1)
				// A decision that was cut short is no verdict on the message.
				if ctx.Err() != nil {
					yield(nil, ctx.Err())
					return false
				}
				if !yield(step, nil) {
					return false
				}
			}
			return true
		}
		for rec, err := range records {
			if err != nil {
				if drain(true) {
					yield(nil, err)
				}
				return
			}
			if queue = append(queue, &Step{Record: rec}); !drain(false) {
				return
			}
		}
		drain(true)
	}
}

// next judges queue[0], unless that was done with its album, and remembers it.
func (r *Replay) next(ctx context.Context, queue []*Step) *Step {
	step := queue[0]
	if !step.Own() && step.Input.Messages == nil {
		r.judge(ctx, albumOf(queue))
	}
	if step.Context == nil {
		step.Settled = r.chats.remember(step)
	}
	return step
}

// albumOf returns queue[0] and the later parts of its album.
func albumOf(queue []*Step) []*Step {
	parts := []*Step{queue[0]}
	first := queue[0].Message
	if first.Album == "" || !first.Edited.IsZero() {
		return parts
	}
	for i := 1; i < len(queue); i++ {
		m := queue[i].Message
		if m.Album == first.Album && m.Chat.Key() == first.Chat.Key() && m.Sender == first.Sender && m.Edited.IsZero() {
			parts = append(parts, queue[i])
		}
	}
	return parts
}

func (r *Replay) judge(ctx context.Context, parts []*Step) {
	first := parts[0]
	in := gate.Input{Arrived: arrival(first.Message), Policy: r.policy(first.Message.Chat), History: first.Context}
	in.Policy.Allowed = true
	if in.Policy.Mode == gate.ModeShadow {
		in.Policy.Mode = gate.ModeGate
	}
	for _, part := range parts {
		in.Messages = append(in.Messages, part.Message)
	}
	if first.Context == nil {
		r.chats.recall(&in)
	}
	verdict := r.gate.Judge(ctx, in)
	for _, part := range parts {
		part.Input, part.Verdict = in, verdict
		verdict.Joined = true
	}
}
