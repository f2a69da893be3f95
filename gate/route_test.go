package gate_test

import (
	"testing"
	"time"

	"gatebot/gate"
)

func TestTheOrderOfChoice(t *testing.T) {
	rows := []row{
		{"a name beats a reply and a pattern", "route direct home", func(c *chat) entry { return c.say(lera, "Butler, PR 4", replyTo(c.post("Yes."))) }},
		{"a name in a private chat", "route direct coder", func(c *chat) entry { return c.say(lera, "Coder, hi", private) }},
		{"an agent that is only spoken of", "drop no-reply-needed", func(c *chat) entry { return c.say(lera, "Coder said no") }},
		{"a reply beats a pattern", "route direct fast", func(c *chat) entry { return c.say(lera, "PR 4", replyTo(c.post("Yes."))) }},
		{"a pattern beats a subject", "route needs-reply coder", func(c *chat) entry { return c.say(lera, "a fact on lights in PR 4") }},
		{"a pattern passes nothing by itself", "drop no-reply-needed", func(c *chat) entry { return c.say(lera, "PR 4") }},
		{"a subject beats a label", "route needs-reply home", func(c *chat) entry { return c.say(lera, "a fact on lights") }},
		{"a tag's subject", "route direct home", func(c *chat) entry { c.Policy.Routes = nil; return c.say(lera, "lights", tagged) }},
		{"no subject", "route needs-reply fast", func(c *chat) entry { return c.say(lera, "a fact") }},
		{"a subject in doubt", "forward needs-reply main", func(c *chat) entry { c.Policy.SubjectThreshold = new(0.95); return c.say(lera, "a task on lights") }},
		{"no decision", "forward unavailable main", func(c *chat) entry { return c.say(lera, "lights fail") }},
		{"a specialist that is down", "forward needs-reply main", func(c *chat) entry { c.Down = []string{"home"}; return c.say(lera, "a task on lights") }},
		{"an agent that this chat lacks", "forward direct main", func(c *chat) entry {
			c.Policy.Specialists = []string{"home"}
			return c.say(lera, "Coder, code in PR 4", tagged)
		}},
		{"a model that reads no subjects", "route needs-reply fast", func(c *chat) entry {
			c.config.Models["first"] = gate.Model{Provider: provider(byWord)}
			c.Policy.OnlyOnSubject = true
			return c.say(lera, "a fact on lights")
		}},
		{"the next question to a specialist", "route needs-reply coder", func(c *chat) entry {
			c.answer(c.say(lera, "a code task"), "Done.")
			return c.say(lera, "and that fact?")
		}},
		{"a corrected route as an example", "route needs-reply home", func(c *chat) entry {
			c.Policy = c.Policy.WithExamples(map[string][]string{"home": {"boiler"}, "gone": {"x"}})
			return c.say(lera, "a boiler fact")
		}},

		{"a command on a subject", "route needs-reply home", func(c *chat) entry { return c.say(lera, "turn off the office lights") }},
		{"a question on one", "route needs-reply home", func(c *chat) entry { return c.say(lera, "are the lights off?") }},
		{"one for a person", "drop no-reply-needed", func(c *chat) entry { return c.say(lera, "Dan turn off the lights") }},
		{"talk on a subject", "drop no-reply-needed", func(c *chat) entry { return c.say(lera, "the lights were pretty") }},

		{"off subject", "drop off-subject", func(c *chat) entry { c.Policy.OnlyOnSubject = true; return c.say(lera, "a fact") }},
		{"off subject, but tagged", "route direct fast", func(c *chat) entry { c.Policy.OnlyOnSubject = true; return c.say(lera, "a fact", tagged) }},
		{"off subject, but matched", "route needs-reply coder", func(c *chat) entry { c.Policy.OnlyOnSubject = true; return c.say(lera, "a fact: PR 4") }},
		{"no decision on the subject", "forward unavailable main", func(c *chat) entry { c.Policy.OnlyOnSubject = true; return c.say(lera, "fail") }},
	}
	for i, r := range rows {
		rows[i].last = func(c *chat) entry { return r.last(c.withSpecialists()) }
	}
	checkRows(t, rows)
}

func TestTheSubjectTakesNoSecondCall(t *testing.T) {
	c := newChat().withSpecialists()
	if v := c.say(lera, "a code task").Verdict; len(c.states) != 1 || v.PickedBy != gate.BySubject || v.Scores.Subject != "coder" || v.Scores.PSubject != 0.9 {
		t.Errorf("%+v, with %+v after %d calls", v, v.Scores, len(c.states))
	}
}

func TestAnOwnerMayNameTheAgent(t *testing.T) {
	c := newChat().withSpecialists()
	e := c.say(lera, "lol")
	for agent, want := range map[string]string{"home": "route corrected home", "gone": "forward corrected main"} {
		if v := gate.New(c.config).CorrectedTo(e, agent, c.Policy); brief(v) != want || *v.Shadow != e.Verdict {
			t.Errorf("to %s: %s, over %s", agent, brief(v), brief(*v.Shadow))
		}
	}
}

func TestAHeldQuestion(t *testing.T) {
	const held, released, pickedUp = "held", "released", "drop picked-up"
	for _, r := range []struct {
		name, want string
		later      func(c *chat, question entry) entry
	}{
		{"a reply", pickedUp, func(c *chat, q entry) entry { return c.say(boris, "boil it", replyTo(q)) }},
		{"a tag of the asker", pickedUp, func(c *chat, _ entry) entry { return c.say(boris, "@lera see the box") }},
		{"a plain answer", pickedUp, func(c *chat, _ entry) entry { return c.say(boris, "about 7 minutes") }},
		{"a withdrawal", pickedUp, func(c *chat, _ entry) entry { return c.say(lera, "nvm, found it") }},
		{"thanks for an answer", pickedUp, func(c *chat, _ entry) entry { c.say(boris, "whatever the timer says"); return c.say(lera, "thanks") }},
		{"thanks in advance", held, func(c *chat, _ entry) entry { return c.say(lera, "thanks") }},
		{"the same question, as a reply", held, func(c *chat, q entry) entry { return c.say(boris, "same here", replyTo(q)) }},
		{"other talk", held, func(c *chat, _ entry) entry { return c.say(boris, "I'll be home at 7") }},
		{"a bot's reply", held, func(c *chat, q entry) entry { return c.say(otherBot, "7 minutes", replyTo(q)) }},
		{"another's tag of the assistant", held, func(c *chat, _ entry) entry { return c.say(boris, "7 minutes", tagged) }},
		{"a reply after the wait", held, func(c *chat, q entry) entry { return c.after(time.Hour).say(boris, "boil it", replyTo(q)) }},
		{"the asker's tag", released, func(c *chat, _ entry) entry { return c.say(lera, "@bot", tagged) }},
		{"a hush", "drop mention-only", func(c *chat, _ entry) entry { return c.say(boris, "Jarvis, be quiet") }},
	} {
		c := newChat()
		c.answer(c.say(boris, "hi", tagged), "Hello.")
		c.Policy.Wait = 2 * time.Minute
		question := c.say(lera, "a fact: how long for an egg?")
		parts := []entry{question, c.after(time.Second).say(lera, "a big one")}
		later := r.later(c.after(10*time.Second), question)
		for _, part := range parts {
			v := c.History.Review(part, later)
			got := brief(v)
			if v.Passed() {
				got = map[time.Time]string{question.Arrived.Add(c.Policy.Wait): held, later.Arrived: released}[v.HeldUntil]
			}
			if got != r.want {
				t.Errorf("%s: %q is %s, want %s", r.name, part.Message.Text, got, r.want)
			}
		}
	}
}
