package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/owner/explain"
	"gatebot/internal/store"
)

const controlHelp = `/gate: how the gate stands here
/gate mute 2h: pass only what is addressed to the assistant
/gate on: end that
As a reply to a message:
/gate why: what the gate did with it, and why
/gate wrong [fact|task|no]: say what it really was`

// control carries out an owner's /gate command and answers it. Anyone else's is
// ignored. It returns a dropped message that is to be delivered after all, or nil.
func (c *conversation) control(ctx context.Context, settings Settings, in gate.Input) (corrected *store.Record) {
	m, pl := in.Messages[0], c.platform
	if m.Command == nil || !m.Edited.IsZero() || m.Forwarded || !settings.Config.IsOwner(m.Chat.Platform, m.Sender.ID) {
		return nil
	}
	verb, arg, _ := strings.Cut(strings.Join(strings.Fields(strings.ToLower(m.Command.Args)), " "), " ")
	answer := controlHelp
	switch target := c.target(ctx, in); {
	case verb == "", verb == "status":
		answer = c.describe(in)
	case verb == "mute":
		answer = c.mute(in, cmp.Or(arg, "1h"))
	case verb == "on":
		pl.pipeline.Unmute(m.Chat)
		answer = c.describe(in)
	case verb != "why" && verb != "wrong":
	case m.ReplyTo == nil:
		answer = "Send /gate " + verb + " as a reply to the message that you mean."
	case target == nil:
		answer = "I have no verdict on that message. It may be older than what I keep."
	case verb == "why":
		answer = why(settings.Gate, in.Policy, target.Verdict)
	default:
		answer, corrected = c.correct(ctx, settings, in, target, arg)
	}
	pl.Go(func(ctx context.Context) {
		_ = pl.env.Store.Sync(ctx) // a failure is the store's to report
		pl.env.Reply(ctx, m, "gate-"+m.ID, answer)
	})
	return corrected
}

// target returns the judged message that a command replies to. A reply to the
// assistant means the message that woke it.
func (c *conversation) target(ctx context.Context, in gate.Input) *gate.Entry {
	find := func(q *channels.Quote) *gate.Entry {
		if q == nil {
			return nil
		}
		chat := in.Messages[0].Chat
		e := in.History.Find(chat, q.ID)
		if e == nil {
			e, _ = c.platform.env.Store.Find(ctx, chat, q.ID) // unreadable is as good as unknown
		}
		return e
	}
	post := find(in.Messages[0].ReplyTo)
	if post == nil || post.Message.Sender.Role != channels.Assistant {
		return post
	}
	if asked := find(post.Message.ReplyTo); asked != nil && asked.Message.Sender.Role != channels.Assistant {
		return asked
	}
	// The post does not say, so it answers the last thought that its agent was woken for.
	before, _ := c.platform.env.Histories.Before(ctx, c.key, post.Seq)
	for _, e := range slices.Backward(before) {
		if v := e.Verdict; v.Passed() && v.Agent == post.Verdict.Agent && !v.Joined && v.HeldUntil.IsZero() && v.Outcome != gate.Declined {
			return e
		}
	}
	return nil
}

func (c *conversation) describe(in gate.Input) string {
	policy := in.Policy
	lines := []string{fmt.Sprintf("Mode: %s. Model: %s. Default agent: %s.", policy.Mode, cmp.Or(policy.Model, "none"), policy.Default)}
	switch until, hushed := c.platform.pipeline.MutedUntil(in.Messages[0].Chat); {
	case !until.After(in.Arrived):
	case hushed:
		lines = append(lines, "Hushed for "+roughly(until.Sub(in.Arrived))+" more. /gate on ends that.")
	default:
		lines = append(lines, "Muted for "+roughly(until.Sub(in.Arrived))+" more. /gate on ends that.")
	}
	passed, dropped := 0, 0
	for _, e := range in.History {
		if e.Verdict.Passed() {
			passed++
		} else if e.Verdict.Action == gate.Drop {
			dropped++
		}
	}
	lines = append(lines, fmt.Sprintf("Lately here: %d passed, %d dropped.", passed, dropped))
	if down := c.platform.pipeline.outages.current(); down != nil {
		lines = append(lines, "Down: "+strings.Join(down, ", ")+".")
	}
	return strings.Join(append(lines, "This chat is "+c.key+". /gate help lists the commands."), "\n")
}

func (c *conversation) mute(in gate.Input, length string) string {
	d, err := config.ParseDuration(length)
	if err != nil || d <= 0 || d > 365*24*time.Hour {
		return "Say for how long, up to a year: /gate mute 30m, /gate mute 2h or /gate mute 1d."
	}
	chats := c.platform.pipeline.chats
	chats.mute(chats.home(in.Messages[0].Chat), in.Arrived.Add(d))
	return "Muted for " + roughly(d) + ": only messages addressed to the assistant pass. /gate on ends that."
}

// roughly writes 2h0m0s as "2h".
func roughly(d time.Duration) string {
	if d < time.Minute {
		return d.Round(time.Second).String()
	}
	return strings.Replace(strings.TrimSuffix(d.Round(time.Minute).String(), "0s"), "h0m", "h", 1)
}

func why(g *gate.Gate, policy gate.Policy, v gate.Verdict) string {
	model := policy.Model
	if s := explain.Own(v).Scores; s != nil {
		model = s.Model
	}
	return explain.Verdict(v, g.Thresholds(model, policy))
}

// correct labels a message. If it was wrongly dropped, it returns it with a verdict that passes.
func (c *conversation) correct(ctx context.Context, settings Settings, in gate.Input, target *gate.Entry, word string) (answer string, corrected *store.Record) {
	env := c.platform.env
	label, ok := map[string]gate.Label{"": opposite(target.Verdict), "fact": gate.QuickFact, "task": gate.AgentTeam, "no": gate.NotForBot}[word]
	if !ok {
		return "Say /gate wrong fact, /gate wrong task or /gate wrong no.", nil
	}
	answer = "Noted as " + string(label) + "."
	if err := env.Store.SetLabel(ctx, target.Seq, label); err != nil {
		env.Log.Warn("cannot store a label", "chat", c.key, "error", err)
		answer = "The label could not be stored."
	}
	// What an agent declined did not get its answer either.
	if label == gate.NotForBot || target.Verdict.Passed() && target.Verdict.Outcome != gate.Declined {
		return answer, nil
	}
	corrected, err := env.Store.Record(ctx, target.Seq)
	if err != nil || corrected == nil {
		return answer + " The message could not be read, so please ask again.", nil
	}
	corrected.Event.Message, corrected.Verdict = &target.Message, settings.Gate.Corrected(target, label, in.Policy)
	return answer + " Sending it on to " + corrected.Verdict.Agent + ".", corrected
}

// opposite returns the label that a bare "/gate wrong" means.
func opposite(v gate.Verdict) gate.Label {
	if v = explain.Own(v); v.Passed() {
		return gate.NotForBot
	}
	v.Action = gate.Forward // so that the label is the kind of work
	return cmp.Or(v.Label(), gate.QuickFact)
}
