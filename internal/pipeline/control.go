package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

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
/gate wrong [fact|task|no]: say what it really was
/gate wrong <agent>: say who should have had it`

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

func (c *conversation) describe(in gate.Input) string {
	policy := in.Policy
	mode := string(policy.Mode)
	if override, _ := c.platform.pipeline.InForce(in.Messages[0].Chat); override != nil {
		mode += ", as set on the page"
	}
	lines := []string{fmt.Sprintf("Mode: %s. Model: %s. Default agent: %s.", mode, cmp.Or(policy.Model, "none"), policy.Default)}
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
