package gate_test

import (
	"regexp"
	"testing"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

type entry = *gate.Entry

// A row is a conversation, and the verdict that its last message should get.
type row struct {
	name, want string
	last       func(c *chat) entry
}

func checkRows(t *testing.T, rows []row) {
	for _, row := range rows {
		t.Run(row.name, func(t *testing.T) {
			if got := brief(row.last(newChat()).Verdict); got != row.want {
				t.Errorf("got %s, want %s", got, row.want)
			}
		})
	}
}

func TestVerdictTable(t *testing.T) {
	pattern := []*regexp.Regexp{regexp.MustCompile("(?i)hey")}
	checkRows(t, []row{
		{"an unlisted chat", "drop not-allowed", func(c *chat) entry { c.Policy.Allowed = false; return c.say(lera, "hi", tagged) }},

		{"a bot's tag", "drop bot", func(c *chat) entry { return c.say(otherBot, "hi", tagged) }},
		{"an admitted bot's tag", "forward direct main", func(c *chat) entry { c.Policy.AdmitBots = true; return c.say(otherBot, "hi", tagged) }},
		{"an admitted bot's use of the name", "drop bot", func(c *chat) entry { c.Policy.AdmitBots = true; return c.say(otherBot, "Ася, hi") }},
		{"a bot's fourth tag, after a flood", "drop bot", func(c *chat) entry {
			c.Policy.AdmitBots = true
			for i := range 200 {
				c.say(otherBot, "hi", func(m *channels.Message) { m.Tagged = i < 3 })
			}
			return c.say(otherBot, "hi", tagged)
		}},

		{"/gate", "drop control", func(c *chat) entry { return c.say(lera, "/gate", command("gate", false), private) }},

		{"an edit", "drop edit", func(c *chat) entry { return c.say(lera, "a fact", editOf(c.say(lera, "hi"))) }},
		{"an edit that adds a tag", "forward direct main", func(c *chat) entry { return c.say(lera, "hi", tagged, editOf(c.say(lera, "hi"))) }},
		{"a second such edit", "drop edit", func(c *chat) entry {
			return c.say(lera, "hi!", tagged, editOf(c.say(lera, "hi", tagged, editOf(c.say(lera, "hi")))))
		}},

		{"a private chat is never routed", "forward direct main", func(c *chat) entry { return c.say(lera, "a fact", private) }},
		{"nor is a command", "forward direct main", func(c *chat) entry { return c.say(lera, "/fact", command("fact", false)) }},
		{"nor is media that the agent cannot take", "forward direct main", func(c *chat) entry { return c.say(lera, "a fact", tagged, media(channels.Photo)) }},
		{"a tag is routed", "route direct fast", func(c *chat) entry { return c.say(lera, "a fact", tagged) }},
		{"a tag with no decision", "forward direct main", func(c *chat) entry { return c.say(lera, "fail", tagged) }},
		{"a tag that the model calls chatter", "forward direct main", func(c *chat) entry { return c.say(lera, "lol", tagged) }},
		{"an old tag in a muted chat", "forward direct main", func(c *chat) entry { c.Muted = true; return c.say(lera, "hi", tagged, old) }},
		{"always beats never", "forward direct main", func(c *chat) entry {
			c.Policy.Always, c.Policy.Never = pattern, pattern
			return c.say(lera, "HEY")
		}},
		{"a reply stays with its agent", "route direct fast", func(c *chat) entry {
			return c.say(boris, "a task", replyTo(c.answer(c.say(lera, "a fact"), "Yes.")))
		}},

		{"the rest of a thought", "route needs-reply fast", func(c *chat) entry { c.say(lera, "a fact"); return c.after(time.Second).say(lera, "please") }},
		{"after a pause", "drop no-reply-needed", func(c *chat) entry { c.say(lera, "a fact"); return c.after(3*time.Second).say(lera, "please") }},
		{"from someone else", "drop no-reply-needed", func(c *chat) entry { c.say(lera, "a fact"); return c.say(boris, "please") }},
		{"to someone else", "drop no-reply-needed", func(c *chat) entry { c.say(lera, "a fact"); return c.say(lera, "please", atBoris) }},
		{"a thought ends at three times settle", "drop no-reply-needed", func(c *chat) entry {
			c.say(lera, "a fact")
			for range 3 {
				c.after(2*time.Second).say(lera, "and")
			}
			return c.after(time.Second).say(lera, "and")
		}},

		{"mention mode", "drop mention-only", func(c *chat) entry { c.Policy.Mode = gate.ModeMention; return c.say(lera, "a fact") }},
		{"muted", "drop mention-only", func(c *chat) entry { c.Muted = true; return c.say(lera, "a fact") }},
		{"off", "forward gate-off main", func(c *chat) entry { c.Policy.Mode = gate.ModeOff; return c.say(lera, "lol") }},
		{"no model", "forward gate-off main", func(c *chat) entry { c.Policy.Model = ""; return c.say(lera, "lol") }},
		{"never", "drop rule", func(c *chat) entry { c.Policy.Never = pattern; return c.say(lera, "hey, a fact") }},
		{"another bot's command", "drop rule", func(c *chat) entry { return c.say(lera, "/gate@quiz", command("gate", true)) }},
		{"even one with our name", "drop rule", func(c *chat) entry { return c.say(lera, "/jarvis@quiz", command("jarvis", true)) }},

		{"the asker's answer", "route follow-up fast", func(c *chat) entry {
			c.answer(c.say(lera, "a fact"), "**Which city?** 🙂")
			return c.say(lera, "Kazan")
		}},
		{"someone else's", "drop no-reply-needed", func(c *chat) entry { c.answer(c.say(lera, "a fact"), "Which?"); return c.say(boris, "Kazan") }},
		{"after a statement", "drop no-reply-needed", func(c *chat) entry { c.answer(c.say(lera, "a fact"), "Why? So."); return c.say(lera, "ok") }},
		{"too late", "drop no-reply-needed", func(c *chat) entry {
			c.answer(c.say(lera, "a fact"), "Which?")
			return c.after(2*time.Minute).say(lera, "Kazan")
		}},
		{"not their next message", "drop no-reply-needed", func(c *chat) entry {
			c.answer(c.say(lera, "a fact"), "Which?")
			c.say(lera, "where are you", atBoris)
			return c.say(lera, "Kazan")
		}},

		{"stale", "drop stale", func(c *chat) entry { return c.say(lera, "a fact", old) }},
		{"a bare photo", "drop no-text", func(c *chat) entry { return c.say(lera, "", media(channels.Photo)) }},
		{"forward_media", "forward no-text main", func(c *chat) entry {
			c.Policy.ForwardMedia = []channels.MediaKind{channels.Voice}
			return c.say(lera, "", media(channels.Voice))
		}},

		{"a refusal", "forward unavailable main", func(c *chat) entry { return c.say(lera, "fail") }},
		{"a panic", "forward unavailable main", func(c *chat) entry { return c.say(lera, "panic") }},
		{"garbage", "forward unavailable main", func(c *chat) entry { return c.say(lera, "garbage") }},
		{"a missing model", "forward unavailable main", func(c *chat) entry { c.Policy.Model = "gone"; return c.say(lera, "lol") }},
		{"emoji are judged like text", "drop no-reply-needed", func(c *chat) entry { return c.say(lera, "😂😂") }},
		{"the chat's own threshold", "forward needs-reply main", func(c *chat) entry { c.Policy.ReplyThreshold = new(0.05); return c.say(lera, "lol") }},
		{"for people", "drop not-for-bot", func(c *chat) entry { return c.say(lera, "people") }},
		{"capped", "drop capped", func(c *chat) entry { c.Policy.UninvitedPerHour, c.Uninvited = 2, 2; return c.say(lera, "a fact") }},
		{"the cap spares a fail-open", "forward unavailable main", func(c *chat) entry {
			c.Policy.UninvitedPerHour, c.Uninvited = 2, 2
			return c.say(lera, "fail")
		}},

		{"a label with a route", "route needs-reply fast", func(c *chat) entry { return c.say(lera, "a fact") }},
		{"a label without", "forward needs-reply main", func(c *chat) entry { return c.say(lera, "a task") }},
		{"an unsure label", "forward needs-reply main", func(c *chat) entry { return c.say(lera, "either") }},
		{"a route that is down", "forward needs-reply main", func(c *chat) entry { c.Down = []string{"fast"}; return c.say(lera, "a fact") }},
	})
}

func TestANameIsDirectOnlyAsAnAddress(t *testing.T) {
	for text, want := range map[string]bool{
		"ася, какая погода?": true, "АСЯ": true, "🙏 Jarvis help": true, "what time is it, jarvis?": true, "спасибо,Ася!": true,
		"Вася, привет": false, "Асята пришли": false, "I asked Jarvis": false, "Jarvis's answer was odd": false,
		"jarvis.example is down": false, "привет, Вася": false, "so, Jarvis said no": false,
		"ok so jarvis can you find a hotel": true, "lol ask @Jarvis about it": true, "jarvis said it will rain": false, "Ася сегодня тупит": false,
	} {
		if got := newChat().say(lera, text).Verdict.Reason == gate.ReasonDirect; got != want {
			t.Errorf("%q: direct is %v, want %v", text, got, want)
		}
	}
}
