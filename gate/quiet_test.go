package gate_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
)

// post has the assistant answer a question of Lera's.
func (c *chat) post(text string) entry { return c.answer(c.say(lera, "a fact"), text) }

func TestHush(t *testing.T) {
	const hush, direct, chatter = "drop hush", "forward direct main", "drop no-reply-needed"
	checkRows(t, []row{
		{"by name, from anyone", hush, func(c *chat) entry { c.post("Rain."); return c.say(boris, "not you jarvis") }},
		{"by an agent's name", hush, func(c *chat) entry { c.withSpecialists().post("Rain."); return c.say(boris, "Coder, be quiet") }},
		{"by a tag", hush, func(c *chat) entry { c.post("Rain."); return c.say(boris, "@jarvis_bot хватит", tagged) }},
		{"by a reply", hush, func(c *chat) entry { return c.say(boris, "stop", replyTo(c.post("Rain."))) }},
		{"right after the post", hush, func(c *chat) entry { c.post("Rain."); return c.say(boris, "shut up") }},
		{"not after a friend's message", chatter, func(c *chat) entry { c.post("Rain."); c.say(lera, "lol"); return c.say(boris, "shut up") }},
		{"after a laugh", hush, func(c *chat) entry { c.post("Rain."); c.say(boris, "lol"); return c.say(lera, "I wasn't asking you") }},
		{"not after a friend's answer", chatter, func(c *chat) entry { c.post("Rain."); c.say(boris, "sunny"); return c.say(lera, "I wasn't asking you") }},
		{"not to a friend", chatter, func(c *chat) entry { c.post("Rain."); return c.say(lera, "not you", atBoris) }},
		{"not before any post", direct, func(c *chat) entry { return c.say(boris, "Jarvis, be quiet") }},
		{"not after ten minutes", direct, func(c *chat) entry { c.post("Rain."); return c.after(11*time.Minute).say(boris, "Jarvis, be quiet") }},
		{"not in a private chat", direct, func(c *chat) entry { c.post("Rain."); return c.say(lera, "Jarvis, stop", private) }},
		{"not when turned off", direct, func(c *chat) entry { c.Policy.Hush = 0; c.post("Rain."); return c.say(boris, "Jarvis, be quiet") }},
		{"not an order about something else", direct, func(c *chat) entry { c.post("Rain."); return c.say(boris, "Jarvis stop the timer") }},

		{"a thumb down", hush, func(c *chat) entry { return c.say(boris, "👎🏽", reaction, replyTo(c.post("Rain."))) }},
		{"a thumb up", "drop no-text", func(c *chat) entry { return c.say(boris, "👍", reaction, replyTo(c.post("Rain."))) }},
		{"a thumb down on a person", "drop no-text", func(c *chat) entry { return c.say(boris, "👎", reaction, replyTo(c.say(lera, "lol"))) }},
		{"a thumb down on an old post", "drop no-text", func(c *chat) entry {
			post := c.post("Rain.")
			return c.after(time.Hour).say(boris, "👎", reaction, replyTo(post))
		}},
		{"a typed thumb down is an answer", "route direct fast", func(c *chat) entry { return c.say(lera, "👎", replyTo(c.post("Shall I book?"))) }},
	})
}

func TestAReactionIsNoContext(t *testing.T) {
	c := newChat()
	if c.say(boris, "👎", reaction, replyTo(c.post("Rain."))); len(c.History) != 2 {
		t.Errorf("the history has %d entries", len(c.History))
	}
}

func TestShadowModeOnlyRecordsAHush(t *testing.T) {
	c := newChat()
	c.Policy.Mode = gate.ModeShadow
	c.post("Rain.")
	if v := c.say(boris, "Jarvis, be quiet").Verdict; !v.Passed() || v.Shadow.Reason != gate.ReasonHush {
		t.Errorf("%s, would %s", brief(v), brief(*v.Shadow))
	}
}

func TestAVerdictKeepsTheLimitsInForce(t *testing.T) {
	for want, last := range map[gate.Limits]func(*chat) entry{
		{Mute: gate.MutedByOwner}: func(c *chat) entry { c.Muted = true; return c.say(lera, "a fact") },
		{Mute: gate.MutedByHush, MuteLeft: time.Minute}: func(c *chat) entry {
			c.Muted, c.Hushed, c.MutedUntil = true, true, c.Arrived.Add(time.Minute)
			return c.say(lera, "a fact")
		},
		{Age: 2 * time.Hour, MaxAge: time.Hour}: func(c *chat) entry { return c.say(lera, "a fact", old) },
		{PerHour: 2, Thresholds: gate.Thresholds{Reply: 0.3, NotForBot: 0.9, Route: 0.6}}: func(c *chat) entry {
			c.Policy.UninvitedPerHour, c.Uninvited, c.Policy.ReplyThreshold = 2, 2, new(0.3)
			return c.say(lera, "a fact")
		},
	} {
		if v := last(newChat()).Verdict; v.Limits == nil || *v.Limits != want {
			t.Errorf("%s has %+v, want %+v", brief(v), v.Limits, want)
		}
	}
}

func TestForwards(t *testing.T) {
	const dropped = "drop forwarded"
	checkRows(t, []row{
		{"a question", dropped, func(c *chat) entry { return c.say(lera, "a fact", forwarded) }},
		{"a tag and a name", dropped, func(c *chat) entry { return c.say(lera, "Jarvis, a fact", forwarded, tagged) }},
		{"a command", dropped, func(c *chat) entry { return c.say(lera, "/gate on", forwarded, command("gate", false)) }},
		{"a hush", dropped, func(c *chat) entry { c.post("Rain."); return c.say(boris, "not you jarvis", forwarded) }},
		{"in a private chat", "forward direct main", func(c *chat) entry { return c.say(lera, "a fact", forwarded, private) }},
		{"with the gate off", "forward gate-off main", func(c *chat) entry { c.Policy.Mode = gate.ModeOff; return c.say(lera, "lol", forwarded) }},
		{"with its sender's request", "forward direct main", func(c *chat) entry { c.say(lera, "Jarvis, is this true?"); return c.say(lera, "news", forwarded) }},
		{"but never a command", dropped, func(c *chat) entry {
			c.say(lera, "Jarvis, look")
			return c.say(lera, "/reset", forwarded, command("reset", false))
		}},
		{"the sender's words after it", "route needs-reply fast", func(c *chat) entry { c.say(lera, "news", forwarded); return c.say(lera, "a fact") }},
		{"judged", "route needs-reply fast", func(c *chat) entry { c.Policy.JudgeForwards = true; return c.say(lera, "a fact", forwarded) }},
		{"judged, with a tag", "drop no-reply-needed", func(c *chat) entry {
			c.Policy.JudgeForwards = true
			return c.say(lera, "Jarvis, hi", forwarded, tagged)
		}},
	})
}

func TestWhoIsSpokenTo(t *testing.T) {
	checkRows(t, []row{
		{"a name inside a request, in a muted chat", "forward direct main", func(c *chat) entry { c.Muted = true; return c.say(lera, "ok so jarvis can you look") }},
		{"a name in doubt", "forward needs-reply main", func(c *chat) entry { return c.say(lera, "nice one jarvis") }},
		{"a remark", "drop no-reply-needed", func(c *chat) entry { return c.say(lera, "jarvis reckons it is icy") }},
		{"a remark with no decision", "forward unavailable main", func(c *chat) entry { return c.say(lera, "jarvis reckons it will fail") }},
		{"a reply that calls a person", "drop no-reply-needed", func(c *chat) entry { return c.say(lera, "Дэн глянь меню", replyTo(c.post("Menu."))) }},
		{"a reply that speaks of one", "route direct fast", func(c *chat) entry { return c.say(lera, "Dan is vegan", replyTo(c.post("Menu."))) }},
		{"a reply that answers with one", "route direct fast", func(c *chat) entry { return c.say(lera, "Dan, at five", replyTo(c.post("Who, and when?"))) }},
	})
}

func TestFollowUps(t *testing.T) {
	const followUp, chatter = "route follow-up fast", "drop no-reply-needed"
	second := func(c *chat, text string) entry {
		c.post("Which city?")
		c.answer(c.say(lera, "Kazan"), "Which day?")
		return c.say(lera, text)
	}
	checkRows(t, []row{
		{"a polite question opens nothing", chatter, func(c *chat) entry { c.post("Anything else I can help with?"); return c.say(lera, "late again") }},
		{"a call to a person", chatter, func(c *chat) entry { c.post("Which city?"); return c.say(lera, "mum??") }},
		{"an exclamation", chatter, func(c *chat) entry { c.post("Which city?"); return c.say(lera, "ugh") }},
		{"an offer taken up", followUp, func(c *chat) entry { c.post("Shall I book it?"); return c.say(lera, "go on") }},
		{"an offer passed over", chatter, func(c *chat) entry { c.post("Shall I book it?"); return c.say(lera, "late again") }},
		{"during a hush", followUp, func(c *chat) entry {
			c.post("Which city?")
			c.Muted, c.Hushed = true, true
			return c.say(lera, "Kazan")
		}},
		{"a second one that the model doubts", chatter, func(c *chat) entry { return second(c, "late again") }},
		{"a second one that it agrees to", followUp, func(c *chat) entry { return second(c, "a task") }},
		{"a second one with no decision", "route unavailable fast", func(c *chat) entry { return second(c, "fail") }},
	})
}

func TestNoWebhookCanLoop(t *testing.T) {
	relayed := channels.Sender{ID: "9:Eve", Name: "Eve", Relayed: true}
	// exchanges counts how often the assistant answers, up to 30, when each reply takes this long.
	exchanges := func(c *chat, pause time.Duration) (n int) {
		for ; n < 30; n++ {
			e := c.after(pause).say(relayed, "hi", tagged)
			if !e.Verdict.Passed() {
				break
			}
			c.answer(e, "Hello.")
		}
		return n
	}
	for pause, want := range map[time.Duration]int{0: 7, time.Minute: 13, 4 * time.Minute: 30} {
		c := newChat()
		if got := exchanges(c, pause); got != want {
			t.Errorf("%v apart: %d answers, want %d", pause, got, want)
		}
		if c.say(boris, "lol"); !c.say(relayed, "hi", tagged).Verdict.Passed() {
			t.Errorf("%v apart: a person's message did not end the run", pause)
		}
	}
}

func TestASecondModelConfirmsOnlyGuesses(t *testing.T) {
	no, yes := answer(0.05, 0, 0, 1), answer(0.9, 1, 0, 0)
	checkRows(t, []row{
		{"its no", "drop not-confirmed", func(c *chat) entry { return c.withConfirm(no, nil).say(lera, "a fact") }},
		{"its yes", "route needs-reply fast", func(c *chat) entry { return c.withConfirm(yes, nil).say(lera, "a fact") }},
		{"its failure", "route needs-reply fast", func(c *chat) entry { return c.withConfirm(no, &decision.Unavailable{}).say(lera, "a fact") }},
	})
	c := newChat().withConfirm(no, nil)
	c.say(lera, "lol")
	c.say(boris, "a fact", tagged)
	if c.say(lera, "fail"); c.confirmations > 0 {
		t.Errorf("it was asked %d times", c.confirmations)
	}
}

func TestTheSecondModelHasItsOwnDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newChat()
		c.config.Timeout, c.config.Confirm, c.config.ConfirmTimeout = time.Second, "second", 3*time.Second
		c.config.Models["second"] = gate.Model{Provider: provider(func(ctx context.Context, _ decision.Request) (decision.Result, error) {
			<-ctx.Done()
			return decision.Result{}, &decision.Unavailable{Cause: decision.Deadline}
		})}
		start := time.Now()
		if v := c.say(lera, "a fact").Verdict; !v.Passed() || v.Confirmation.Cause != decision.Deadline || time.Since(start) != 3*time.Second {
			t.Errorf("%+v after %s", v, time.Since(start))
		}
	})
}
