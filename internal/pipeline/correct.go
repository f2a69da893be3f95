package pipeline

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/owner/explain"
	"gatebot/internal/store"
)

var labelWords = map[string]gate.Label{"fact": gate.QuickFact, "task": gate.AgentTeam, "no": gate.NotForBot}

// correct carries out "/gate wrong". If the message has yet to reach the right
// agent, it returns it with a verdict that sends it there.
func (c *conversation) correct(ctx context.Context, settings Settings, in gate.Input, target *gate.Entry, word string) (answer string, corrected *store.Record) {
	was, label, agent := target.Verdict, labelWords[word], ""
	switch {
	case label != "":
	case word == "":
		label = opposite(was, in.Messages[0].ReplyTo.Sender.Role == channels.Assistant)
	default:
		if agent = agentCalled(word, in.Policy); agent == "" {
			return correctHelp(in.Policy), nil
		}
		label = explain.Work(was)
	}

	answer = "Noted as " + string(label) + "."
	if agent != "" {
		answer = "Noted as an example for " + agent + "."
	}
	if err := c.platform.pipeline.Label(ctx, target.Seq, label, agent); err != nil {
		c.platform.env.Log.Warn("cannot store a label", "chat", c.key, "error", err)
		answer = "The label could not be stored."
	}
	reached := was.Passed() && was.HeldUntil.IsZero() && was.Outcome != gate.Declined && was.Outcome != gate.Failed
	if label == gate.NotForBot || reached && (agent == "" || agent == was.Agent) {
		return answer, nil
	}

	verdict := settings.Gate.Corrected(target, label, in.Policy)
	if agent != "" {
		verdict = settings.Gate.CorrectedTo(target, agent, in.Policy)
	}
	corrected, ok := c.sendOn(ctx, target, verdict)
	if !ok {
		return answer + " The message could not be read, so please ask again.", nil
	}
	return answer + " Sending it on to " + verdict.Agent + ".", corrected
}

// sendOn gives a message a new verdict. One that was held goes out at once, and
// any other is returned for the caller to dispatch.
func (c *conversation) sendOn(ctx context.Context, target *gate.Entry, verdict gate.Verdict) (corrected *store.Record, ok bool) {
	if slices.ContainsFunc(c.held, func(r *store.Record) bool { return r.Seq == target.Seq }) {
		c.settle(time.Now(), func(r *store.Record) gate.Verdict {
			if r.Seq == target.Seq {
				return verdict
			}
			return r.Verdict
		})
		return nil, true
	}
	pl := c.platform
	corrected, err := pl.env.Store.Record(ctx, target.Seq)
	if err != nil || corrected == nil {
		return nil, false
	}
	pl.mu.Lock()
	pl.env.Store.Dequeue(pl.withdraw(c.key, target.Seq)...)
	pl.mu.Unlock()
	corrected.Event.Message, corrected.Verdict = &target.Message, verdict
	return corrected, true
}

// opposite returns the label that a bare "/gate wrong" means. toAnswer says
// that it replies to the assistant's answer.
func opposite(v gate.Verdict, toAnswer bool) gate.Label {
	if toAnswer || explain.Own(v).Passed() && v.Outcome != gate.Declined {
		return gate.NotForBot
	}
	return explain.Work(v)
}

// agentCalled returns the agent that has a word as its key in the config or as one of its names, or "".
func agentCalled(word string, p gate.Policy) string {
	is := func(name string) bool { return strings.EqualFold(name, strings.TrimPrefix(word, "@")) }
	agents := slices.Sorted(maps.Keys(p.Agents))
	i := slices.IndexFunc(agents, is)
	if i < 0 {
		i = slices.IndexFunc(agents, func(agent string) bool { return slices.ContainsFunc(p.Agents[agent].Names, is) })
	}
	if i < 0 {
		return ""
	}
	return agents[i]
}

func correctHelp(p gate.Policy) string {
	help := "Say /gate wrong fact, /gate wrong task or /gate wrong no."
	if len(p.Agents) > 1 {
		help += " Or name the right agent: " + strings.Join(slices.Sorted(maps.Keys(p.Agents)), ", ") + "."
	}
	return help
}
