package gate_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
)

func pick[T any](t *rapid.T, name string, from ...T) T { return rapid.SampledFrom(from).Draw(t, name) }

func anyChat(t *rapid.T) *chat {
	c := newChat()
	p := &c.Policy
	p.Mode = pick(t, "mode", gate.ModeGate, gate.ModeGate, gate.ModeShadow, gate.ModeMention, gate.ModeOff)
	p.ShadowAs = pick(t, "shadow_as", gate.ModeMention, gate.ModeOff)
	p.Model = pick(t, "model", "first", "first", "", "missing")
	p.Settle = pick(t, "settle", 0, 2*time.Second)
	p.AdmitBots = pick(t, "bots", false, true)
	p.UninvitedPerHour, c.Uninvited = pick(t, "cap", 0, 1), 1
	p.Never = pick(t, "never", nil, []*regexp.Regexp{regexp.MustCompile("a")})
	p.ReplyThreshold = pick(t, "threshold", nil, new(0.0), new(1.0))
	p.Routes = pick(t, "routes", nil, p.Routes, map[gate.Label]string{gate.QuickFact: "fast", gate.AgentTeam: "main"})
	c.config.AlwaysAsk = pick(t, "always ask", false, true)
	p.Hush, p.Wait = pick(t, "hush", 0, time.Hour), pick(t, "wait", 0, 2*time.Minute)
	p.JudgeForwards, p.OnlyOnSubject = pick(t, "judge forwards", false, true), pick(t, "only on subject", false, true)
	if pick(t, "specialists", false, true) {
		c.withSpecialists()
	}
	if pick(t, "confirm", false, true) {
		c.withConfirm(pick(t, "confirmation", answer(0, 0, 0, 1), answer(1, 1, 0, 0), decision.Result{}), nil)
	}
	return c
}

func anyOptions(t *rapid.T, c *chat) []option {
	options := []option{tagged, forwarded, reaction, private, atBoris, old, media(channels.Photo), command("start", false), command("start", true), command("gate", false)}
	if len(c.History) > 0 {
		options = append(options, replyTo(pick(t, "quoted", c.History...)), editOf(pick(t, "edited", c.History...)))
	}
	return rapid.SliceOfN(rapid.SampledFrom(options), 0, 2).Draw(t, "options")
}

func TestPromisesHoldInAnyConversation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, botPasses := anyChat(t), 0
		// Some chats are all bots, so that they outlast the history.
		senders := pick(t, "senders", []channels.Sender{lera, boris, otherBot}, []channels.Sender{otherBot})
		for range pick(t, "length", 10, 120) {
			c.after(pick(t, "pause", 0, time.Second, time.Minute))
			c.Muted, c.Down = pick(t, "muted", false, false, true), pick(t, "down", nil, []string{"fast"})
			text := pick(t, "text", "", "lol", "a fact", "a task", "people", "fail", "panic", "garbage", "Ася, fail",
				"thanks Ася", "not you Ася", "👎", "yes", "nvm", "a code fact", "turn off the lights")
			e := c.say(pick(t, "sender", senders...), text, anyOptions(t, c)...)
			checkVerdict(t, c.Policy, e)
			checkReviews(t, c.History, e)

			switch {
			case e.Message.Sender.Role == channels.Person && !e.Message.Reaction:
				botPasses = 0
			case e.Verdict.Passed():
				botPasses++
			}
			if botPasses > 3 || botPasses > 0 && !c.Policy.AdmitBots {
				t.Fatalf("%d of a bot's messages passed in a row", botPasses)
			}
			if e.Verdict.Passed() && pick(t, "answered", false, true) {
				c.answer(e, pick(t, "answer", "Yes.", "Which?", "Shall I book?"))
			}
		}
	})
}

func checkVerdict(t *rapid.T, policy gate.Policy, e *gate.Entry) {
	m, v := e.Message, e.Verdict
	own := m.Command != nil && !m.Command.Foreign
	direct := m.Tagged || m.Chat.Private || own || m.Command == nil && strings.HasPrefix(m.Text, "Ася") || m.ReplyTo != nil && m.ReplyTo.Sender == assistant
	ruledOut := m.Sender.Role != channels.Person || !m.Edited.IsZero() || own && m.Command.Name == "gate" ||
		m.Reaction || m.Forwarded && !m.Chat.Private || v.Reason == gate.ReasonHush && strings.HasPrefix(m.Text, "not you")
	if direct && !ruledOut && !v.Passed() {
		t.Fatalf("a direct message got %s", brief(v))
	}

	if v.Reason != gate.ReasonNeedsReply && (!v.HeldUntil.IsZero() || v.Confirmation != nil && v.Passed()) {
		t.Fatalf("%s was held or doubted", brief(v))
	}
	if invited := v.Reason == gate.ReasonDirect || v.Reason == gate.ReasonFollowUp; invited && (v.Guess() || !v.Passed()) {
		t.Fatalf("an invited message got %s", brief(v))
	}

	byModel := []gate.Reason{gate.ReasonNoReplyNeeded, gate.ReasonNotForBot, gate.ReasonOffSubject, gate.ReasonCapped, gate.ReasonNotConfirmed}
	if v.Reason == gate.ReasonNotConfirmed && v.Confirmation.Cause != "" || v.Reason == gate.ReasonUnavailable && !v.Passed() {
		t.Fatalf("a model's silence became %s", brief(v))
	}
	if !v.Passed() && (v.Cause != "" || slices.Contains(byModel, v.Reason) && v.Scores == nil) {
		t.Fatalf("no decision became %s", brief(v))
	}
	if _, exists := policy.Agents[v.Agent]; v.Passed() != exists {
		t.Fatalf("%s names the agent %q", brief(v), v.Agent)
	}
}

// checkReviews checks that a later message changes no verdict but a held one's, and never holds that longer.
func checkReviews(t *rapid.T, h gate.History, later *gate.Entry) {
	for _, e := range h[max(len(h)-5, 0):] {
		was, now := e.Verdict, h.Review(e, later)
		if was.HeldUntil.IsZero() && now != was || now.HeldUntil.After(was.HeldUntil) {
			t.Fatalf("%s became %s, until %v", brief(was), brief(now), now.HeldUntil)
		}
	}
}
