package gate_test

import (
	"regexp"
	"testing"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

func TestVerdictTable(t *testing.T) {
	type entry = *gate.Entry
	pattern := []*regexp.Regexp{regexp.MustCompile("(?i)hey")}
	for _, row := range []struct {
		name, want string
		last       func(c *chat) entry
	}{
		{"1 an unlisted chat", "drop not-allowed", func(c *chat) entry { c.Policy.Allowed = false; return c.say(lera, "hi", tagged) }},

		{"2 a bot's tag", "drop bot", func(c *chat) entry { return c.say(otherBot, "hi", tagged) }},
		{"2 an admitted bot's tag", "forward direct main", func(c *chat) entry { c.Policy.AdmitBots = true; return c.say(otherBot, "hi", tagged) }},
		{"2 an admitted bot's use of the name", "drop bot", func(c *chat) entry { c.Policy.AdmitBots = true; return c.say(otherBot, "Ася, hi") }},
		{"2 a bot's fourth tag, after a flood", "drop bot", func(c *chat) entry {
			c.Policy.AdmitBots = true
			for i := range 200 {
				c.say(otherBot, "hi", func(m *channels.Message) { m.Tagged = i < 3 })
			}
			return c.say(otherBot, "hi", tagged)
		}},

		{"3 /gate", "drop control", func(c *chat) entry { return c.say(lera, "/gate", command("gate", false), private) }},

		{"4 an edit", "drop edit", func(c *chat) entry { return c.say(lera, "a fact", editOf(c.say(lera, "hi"))) }},
		{"4 an edit that adds a tag", "forward direct main", func(c *chat) entry { return c.say(lera, "hi", tagged, editOf(c.say(lera, "hi"))) }},
		{"4 a second such edit", "drop edit", func(c *chat) entry {
			return c.say(lera, "hi!", tagged, editOf(c.say(lera, "hi", tagged, editOf(c.say(lera, "hi")))))
		}},

		{"5 a private chat is never routed", "forward direct main", func(c *chat) entry { return c.say(lera, "a fact", private) }},
		{"5 nor is a command", "forward direct main", func(c *chat) entry { return c.say(lera, "/fact", command("fact", false)) }},
		{"5 nor is media that the agent cannot take", "forward direct main", func(c *chat) entry { return c.say(lera, "a fact", tagged, media(channels.Photo)) }},
		{"5 a tag is routed", "route direct fast", func(c *chat) entry { return c.say(lera, "a fact", tagged) }},
		{"5 a tag with no decision", "forward direct main", func(c *chat) entry { return c.say(lera, "fail", tagged) }},
		{"5 a tag that the model calls chatter", "forward direct main", func(c *chat) entry { return c.say(lera, "lol", tagged) }},
		{"5 an old tag in a muted chat", "forward direct main", func(c *chat) entry { c.Muted = true; return c.say(lera, "hi", tagged, old) }},
		{"5 always beats never", "forward direct main", func(c *chat) entry {
			c.Policy.Always, c.Policy.Never = pattern, pattern
			return c.say(lera, "HEY")
		}},
		{"5 a reply stays with its agent", "route direct fast", func(c *chat) entry {
			return c.say(boris, "a task", replyTo(c.answer(c.say(lera, "a fact"), "Yes.")))
		}},

		{"6 the rest of a thought", "route needs-reply fast", func(c *chat) entry { c.say(lera, "a fact"); return c.after(time.Second).say(lera, "please") }},
		{"6 after a pause", "drop no-reply-needed", func(c *chat) entry { c.say(lera, "a fact"); return c.after(3*time.Second).say(lera, "please") }},
		{"6 from someone else", "drop no-reply-needed", func(c *chat) entry { c.say(lera, "a fact"); return c.say(boris, "please") }},
		{"6 to someone else", "drop no-reply-needed", func(c *chat) entry { c.say(lera, "a fact"); return c.say(lera, "please", atBoris) }},
		{"6 a thought ends at three times settle", "drop no-reply-needed", func(c *chat) entry {
			c.say(lera, "a fact")
			for range 3 {
				c.after(2*time.Second).say(lera, "and")
			}
			return c.after(time.Second).say(lera, "and")
		}},

		{"7 mention mode", "drop mention-only", func(c *chat) entry { c.Policy.Mode = gate.ModeMention; return c.say(lera, "a fact") }},
		{"7 muted", "drop mention-only", func(c *chat) entry { c.Muted = true; return c.say(lera, "a fact") }},
		{"8 off", "forward gate-off main", func(c *chat) entry { c.Policy.Mode = gate.ModeOff; return c.say(lera, "lol") }},
		{"8 no model", "forward gate-off main", func(c *chat) entry { c.Policy.Model = ""; return c.say(lera, "lol") }},
		{"9 never", "drop rule", func(c *chat) entry { c.Policy.Never = pattern; return c.say(lera, "hey, a fact") }},
		{"9 another bot's command", "drop rule", func(c *chat) entry { return c.say(lera, "/gate@quiz", command("gate", true)) }},
		{"9 even one with our name", "drop rule", func(c *chat) entry { return c.say(lera, "/jarvis@quiz", command("jarvis", true)) }},

		{"10 the asker's answer", "route follow-up fast", func(c *chat) entry {
			c.answer(c.say(lera, "a fact"), "**Which city?** 🙂")
			return c.say(lera, "Kazan")
		}},
		{"10 someone else's", "drop no-reply-needed", func(c *chat) entry { c.answer(c.say(lera, "a fact"), "Which?"); return c.say(boris, "Kazan") }},
		{"10 after a statement", "drop no-reply-needed", func(c *chat) entry { c.answer(c.say(lera, "a fact"), "Why? So."); return c.say(lera, "ok") }},
		{"10 too late", "drop no-reply-needed", func(c *chat) entry {
			c.answer(c.say(lera, "a fact"), "Which?")
			return c.after(2*time.Minute).say(lera, "Kazan")
		}},
		{"10 not their next message", "drop no-reply-needed", func(c *chat) entry {
			c.answer(c.say(lera, "a fact"), "Which?")
			c.say(lera, "where are you", atBoris)
			return c.say(lera, "Kazan")
		}},

		{"11 stale", "drop stale", func(c *chat) entry { return c.say(lera, "a fact", old) }},
		{"12 a bare photo", "drop no-text", func(c *chat) entry { return c.say(lera, "", media(channels.Photo)) }},
		{"12 forward_media", "forward no-text main", func(c *chat) entry {
			c.Policy.ForwardMedia = []channels.MediaKind{channels.Voice}
			return c.say(lera, "", media(channels.Voice))
		}},

		{"13 a refusal", "forward unavailable main", func(c *chat) entry { return c.say(lera, "fail") }},
		{"13 a panic", "forward unavailable main", func(c *chat) entry { return c.say(lera, "panic") }},
		{"13 garbage", "forward unavailable main", func(c *chat) entry { return c.say(lera, "garbage") }},
		{"13 a missing model", "forward unavailable main", func(c *chat) entry { c.Policy.Model = "gone"; return c.say(lera, "lol") }},
		{"14 emoji are judged like text", "drop no-reply-needed", func(c *chat) entry { return c.say(lera, "😂😂") }},
		{"14 the chat's own threshold", "forward needs-reply main", func(c *chat) entry { c.Policy.ReplyThreshold = new(0.05); return c.say(lera, "lol") }},
		{"15 for people", "drop not-for-bot", func(c *chat) entry { return c.say(lera, "people") }},
		{"16 capped", "drop capped", func(c *chat) entry { c.Policy.UninvitedPerHour, c.Uninvited = 2, 2; return c.say(lera, "a fact") }},
		{"16 the cap spares a fail-open", "forward unavailable main", func(c *chat) entry {
			c.Policy.UninvitedPerHour, c.Uninvited = 2, 2
			return c.say(lera, "fail")
		}},

		{"17 a label with a route", "route needs-reply fast", func(c *chat) entry { return c.say(lera, "a fact") }},
		{"17 a label without", "forward needs-reply main", func(c *chat) entry { return c.say(lera, "a task") }},
		{"17 an unsure label", "forward needs-reply main", func(c *chat) entry { return c.say(lera, "either") }},
		{"17 a route that is down", "forward needs-reply main", func(c *chat) entry { c.Down = []string{"fast"}; return c.say(lera, "a fact") }},
	} {
		t.Run(row.name, func(t *testing.T) {
			if got := brief(row.last(newChat()).Verdict); got != row.want {
				t.Errorf("got %s, want %s", got, row.want)
			}
		})
	}
}

func TestANameAddressesOnlyAtTheEdges(t *testing.T) {
	for text, want := range map[string]bool{
		"ася, какая погода?": true, "АСЯ": true, "🙏 Jarvis help": true, "what time is it, jarvis?": true, "спасибо,Ася!": true,
		"Вася, привет": false, "Асята пришли": false, "I asked Jarvis": false, "Jarvis's answer was odd": false,
		"jarvis.example is down": false, "привет, Вася": false, "so, Jarvis said no": false,
	} {
		if got := newChat().say(lera, text).Verdict.Reason == gate.ReasonDirect; got != want {
			t.Errorf("%q: direct is %v, want %v", text, got, want)
		}
	}
}
