package config

import (
	"errors"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

// A setting is one key of [gate] or of a [chats] section, ready to apply.
type setting func(*draft)

// readPolicies reads all that Policy needs.
func (c *Config) readPolicies(root *table) {
	c.Names = readNames(root.table("assistant"))
	c.base.Policy = gate.Policy{
		Names: slices.Clip(c.Names), Mode: gate.ModeGate, ShadowAs: gate.ModeMention,
		Settle: 2 * time.Second, MaxAge: time.Hour, Hush: time.Hour,
		Agents: map[string]gate.Agent{}, Specialists: c.agentNames(),
	}
	for name, agent := range c.Agents {
		c.base.Agents[name] = agent.forGate()
		if len(c.Agents) == 1 {
			c.base.Default = name
		}
	}
	routes := root.table("routes")
	c.base = c.base.with(c.readRoutes(routes))
	section := root.table("gate")
	c.base = c.base.with(c.readSettings(section))
	c.checkOnlyOnSubject(section, nil)
	if c.base.Default == "" && len(c.Agents) > 1 {
		routes.fail("default", "is missing, and there are several agents; under [routes], set default to one of %s", strings.Join(c.agentNames(), ", "))
	}

	c.chats = map[scope][]setting{}
	chats := root.namedTable("chats")
	for _, key := range chats.keys() {
		s, ok := parseScope(key)
		if _, twice := c.chats[s]; !ok {
			chats.fail(key, "does not name a chat; %s", scopeHelp)
		} else if twice {
			chats.fail(key, "names the same chat as another section; keep one")
		}
		section := chats.table(key)
		c.chats[s] = c.readSettings(section)
		c.checkOnlyOnSubject(section, c.chats[s])
	}
}

func readNames(t *table) []string {
	const example = `"Jarvis", "Джарвис"`
	if text, _ := t.values["names"].(string); strings.Contains(text, ",") {
		t.fail("names", "would be one name with a comma in it; write a list, like [%s]", example)
	}
	names := t.list("names", example)
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	return names
}

func (c *Config) readSettings(t *table) []setting {
	settings := c.readRoutes(t.table("routes"))
	add := func(key string, s setting) {
		if t.has(key) {
			settings = append(settings, s)
		}
	}
	mode := gate.Mode(t.choice("mode", "gate", "shadow", "mention", "off"))
	add("mode", func(d *draft) { d.Mode = mode })
	shadowAs := gate.Mode(t.choice("shadow_as", "mention", "off"))
	add("shadow_as", func(d *draft) { d.ShadowAs = shadowAs })
	admitBots := t.choice("bots", "drop", "mention") == "mention"
	add("bots", func(d *draft) { d.AdmitBots = admitBots })
	always, never := t.patterns("always"), t.patterns("never")
	add("always", func(d *draft) { d.Always = always })
	add("never", func(d *draft) { d.Never = never })
	settle, maxAge := t.duration("settle", 0), t.duration("max_age", 0)
	add("settle", func(d *draft) { d.Settle = settle })
	add("max_age", func(d *draft) { d.MaxAge = maxAge })
	media := t.media("forward_media")
	add("forward_media", func(d *draft) { d.ForwardMedia = media })
	hourly := t.integer("uninvited_per_hour", 0, 0, 1_000_000)
	add("uninvited_per_hour", func(d *draft) { d.UninvitedPerHour = hourly })
	hush, wait := t.duration("hush", 0), t.duration("wait", 0)
	add("hush", func(d *draft) { d.Hush = hush })
	add("wait", func(d *draft) { d.Wait = wait })
	judgeForwards := t.choice("forwards", "drop", "judge") == "judge"
	add("forwards", func(d *draft) { d.JudgeForwards = judgeForwards })
	onlyOnSubject := t.flag("only_on_subject")
	add("only_on_subject", func(d *draft) { d.OnlyOnSubject = onlyOnSubject })
	specialists := c.readSpecialists(t)
	add("agents", func(d *draft) { d.Specialists = specialists })

	model := c.model(t, "decision_model", "")
	add("decision_model", func(d *draft) { d.Model, d.hasModel = model, true })
	reply, notForBot, route := t.probability("reply_threshold"), t.probability("not_for_bot_threshold"), t.probability("route_threshold")
	add("reply_threshold", func(d *draft) { d.ReplyThreshold = reply })
	add("not_for_bot_threshold", func(d *draft) { d.NotForBotThreshold = notForBot })
	add("route_threshold", func(d *draft) { d.RouteThreshold = route })
	subject := t.probability("subject_threshold")
	add("subject_threshold", func(d *draft) { d.SubjectThreshold = subject })

	if settle > time.Minute {
		t.fail("settle", `would delay every answer by %v; use "1m" at most`, settle)
	}
	if wait > 30*time.Minute {
		t.fail("wait", `would leave a question unanswered for %v; use "30m" at most`, wait)
	}
	if hush > 365*day {
		t.fail("hush", `is over a year; use "365d" at most`)
	}
	return settings
}

func (c *Config) readRoutes(t *table) []setting {
	t.hint = "the routes are default, quick_fact and agent_team; for any other kind of request, give its agent a subject or a match under [agents]"
	var settings []setting
	if t.has("default") {
		agent := c.agent(t, "default")
		settings = append(settings, func(d *draft) { d.Default = agent })
	}
	for _, label := range []gate.Label{gate.QuickFact, gate.AgentTeam} {
		key := string(label)
		if !t.has(key) {
			continue
		}
		agent := "" // takes a wider route away
		if t.text(key, "") != "" {
			agent = c.agent(t, key)
		}
		settings = append(settings, func(d *draft) { d.route(label, agent) })
	}
	return settings
}

// agent reads a key that names an agent.
func (c *Config) agent(t *table, key string) string {
	name := t.text(key, "")
	if _, ok := c.Agents[name]; !ok && len(c.Agents) > 0 {
		t.fail(key, "is %s, but there is no such agent; add it under [agents], or %s", quote(name), suggest(name, c.agentNames()))
	}
	return name
}

func (c *Config) agentNames() []string { return slices.Sorted(maps.Keys(c.Agents)) }

func (t *table) patterns(key string) []*regexp.Regexp {
	var patterns []*regexp.Regexp
	for _, text := range t.list(key, `'^remind me'`) {
		pattern, err := regexp.Compile("(?i)" + text)
		switch bad, _ := errors.AsType[*syntax.Error](err); {
		case bad != nil:
			t.fail(key, `has %q, which is not a regular expression (%s); put \ before a character such as ( [ + * ? to mean it literally`, text, bad.Code)
		case strings.Contains(text, "\b"):
			t.fail(key, `has \b between double quotes, where it means a backspace; put the pattern in single quotes ('...')`)
		case asciiBoundary.MatchString(text):
			t.fail(key, `has %q, but \b knows only Latin letters; write (^|\PL) before a word and (\PL|$) after it`, text)
		default:
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// asciiBoundary finds a \b next to a letter that it cannot see.
var asciiBoundary = regexp.MustCompile(`\\b[(?:]*[^\PL\w]|[^\PL\w]\)*\\b`)

func (t *table) media(key string) []channels.MediaKind {
	var kinds []channels.MediaKind
	for _, text := range t.list(key, `"photo", "voice"`) {
		kind := channels.MediaKind(strings.ToLower(strings.TrimSpace(text)))
		if !slices.Contains(allMedia, kind) {
			t.fail(key, "has %s; use any of %q", quote(text), allMedia)
		}
		kinds = append(kinds, kind)
	}
	return kinds
}
