package pipeline

import (
	"cmp"
	"fmt"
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
// ignored. It returns a message for the proxied assistant to get in the
// command's place, or nil.
func (c *conversation) control(settings Settings, in gate.Input) (resend *store.Record) {
	m := in.Messages[0]
	if m.Command == nil || !m.Edited.IsZero() || m.Forwarded || !settings.Config.IsOwner(m.Chat.Platform, m.Sender.ID) {
		return nil
	}
	verb, arg, _ := strings.Cut(strings.Join(strings.Fields(strings.ToLower(m.Command.Args)), " "), " ")
	answer := controlHelp
	switch target := c.target(in); {
	case verb == "", verb == "status":
		answer = c.describe(in)
	case verb == "mute":
		answer = c.mute(in, cmp.Or(arg, "1h"))
	case verb == "on":
		c.chats.mute(c.chats.home(m.Chat), time.Unix(0, 0))
		answer = c.describe(in)
	case verb != "why" && verb != "wrong":
	case m.ReplyTo == nil:
		answer = "Send /gate " + verb + " as a reply to the message that you mean."
	case target == nil:
		answer = "I have no verdict on that message. It may be older than what I keep."
	case verb == "why":
		answer = why(settings.Gate, in.Policy, target.Verdict)
	default:
		answer, resend = c.correct(settings, in, target, arg)
	}
	c.spawn(func() {
		c.sync()
		c.tell(c.platform, channels.Post{Chat: m.Chat, ReplyTo: m.ID, Text: answer, Key: "gate-" + m.ID})
	})
	return resend
}

// target returns the judged message that a command replies to. A reply to the
// assistant means the message that it was answering.
func (c *conversation) target(in gate.Input) *gate.Entry {
	m := in.Messages[0]
	for range 2 {
		if m.ReplyTo == nil {
			break
		}
		e := c.history.Find(m.Chat, m.ReplyTo.ID)
		if e == nil {
			e, _ = c.store.Find(c.ctx, m.Chat, m.ReplyTo.ID) // unreadable is as good as unknown
		}
		if e == nil || e.Message.Sender.Role != channels.Assistant {
			return e
		}
		m = e.Message
	}
	return nil
}

func (c *conversation) describe(in gate.Input) string {
	policy := in.Policy
	lines := []string{fmt.Sprintf("Mode: %s. Model: %s. Default agent: %s.", policy.Mode, cmp.Or(policy.Model, "none"), policy.Default)}
	if left := c.chats.mutedUntil(c.chats.home(in.Messages[0].Chat)).Sub(in.Arrived); left > 0 {
		lines = append(lines, "Muted for "+roughly(left)+" more. /gate on ends that.")
	}
	passed, dropped := 0, 0
	for _, e := range c.history {
		if e.Verdict.Passed() {
			passed++
		} else if e.Verdict.Action == gate.Drop {
			dropped++
		}
	}
	lines = append(lines, fmt.Sprintf("Lately here: %d passed, %d dropped.", passed, dropped))
	if down := c.outages.current(); down != nil {
		lines = append(lines, "Down: "+strings.Join(down, ", ")+".")
	}
	return strings.Join(append(lines, "This chat is "+c.key+". /gate help lists the commands."), "\n")
}

func (c *conversation) mute(in gate.Input, length string) string {
	d, err := config.ParseDuration(length)
	if err != nil || d <= 0 || d > 365*24*time.Hour {
		return "Say for how long, up to a year: /gate mute 30m, /gate mute 2h or /gate mute 1d."
	}
	c.chats.mute(c.chats.home(in.Messages[0].Chat), in.Arrived.Add(d))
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

// correct labels a message, and sends it on if it was wrongly dropped.
func (c *conversation) correct(settings Settings, in gate.Input, target *gate.Entry, word string) (answer string, resend *store.Record) {
	label, ok := map[string]gate.Label{"": opposite(target.Verdict), "fact": gate.QuickFact, "task": gate.AgentTeam, "no": gate.NotForBot}[word]
	if !ok {
		return "Say /gate wrong fact, /gate wrong task or /gate wrong no.", nil
	}
	answer = "Noted as " + string(label) + "."
	if err := c.store.SetLabel(c.ctx, target.Seq, label); err != nil {
		c.log.Warn("cannot store a label", "chat", c.key, "error", err)
		answer = "The label could not be stored."
	}
	if label == gate.NotForBot || target.Verdict.Passed() {
		return answer, nil
	}
	original, err := c.store.Record(c.ctx, target.Seq)
	if err != nil || original == nil {
		return answer + " The message could not be read, so please ask again.", nil
	}

	v := gate.Verdict{Action: gate.Forward, Reason: gate.ReasonCorrected, Agent: in.Policy.Default, Shadow: new(explain.Own(target.Verdict))}
	if agent := in.Policy.Routes[label]; agent != "" && len(target.Message.Media) == 0 {
		v.Action, v.Agent = gate.Route, agent
	}
	corrected := &gate.Entry{Seq: target.Seq, Message: target.Message, Arrived: target.Arrived, Verdict: v}
	for i, e := range c.history {
		if e.Seq == target.Seq {
			c.history[i] = corrected
		}
	}
	original.Verdict = v
	if v.Agent == settings.Config.Proxy() {
		resend = original
	} else {
		original.State, original.Agent = store.Waiting, v.Agent
		c.draft(v.Agent, corrected, 0)
		c.store.SaveVerdicts([]*store.Record{original}, nil)
	}
	return answer + " Sending it on to " + v.Agent + ".", resend
}

// opposite returns the label that a bare "/gate wrong" means.
func opposite(v gate.Verdict) gate.Label {
	if v = explain.Own(v); v.Passed() {
		return gate.NotForBot
	}
	v.Action = gate.Forward // so that the label is the kind of work
	return cmp.Or(v.Label(), gate.QuickFact)
}
