package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

var allMedia = []channels.MediaKind{channels.Photo, channels.Video, channels.Voice, channels.Sticker, channels.GIF, channels.File}

// kindsWith says which kinds of agent have each key that not all have.
var kindsWith = map[string][]string{
	"url":     {KindOpenAI, KindWebhook},
	"key":     {KindOpenAI, KindWebhook},
	"headers": {KindOpenAI, KindWebhook},
	"timeout": {KindOpenAI, KindWebhook},
	"model":   {KindOpenAI},
	"images":  {KindOpenAI},
	"system":  {KindOpenAI},
	"session": {KindOpenAI},
	"secret":  {KindWebhook},
	"deliver": {KindProxy},
	"mark":    {KindProxy},

	"attachment_links": {KindProxy},
}

var (
	// plainName is safe in a URL path, a metric label and a model's name.
	plainName  = regexp.MustCompile(`^[\pL\d][\pL\d_-]*$`)
	headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")
)

func (c *Config) readAgents(section *table) {
	if len(section.values) == 0 {
		section.values = map[string]any{"main": map[string]any{"kind": KindProxy}}
	}
	c.Agents = map[string]Agent{}
	for _, name := range section.keys() {
		t := section.table(name)
		if t.values == nil {
			continue
		}
		if !plainName.MatchString(name) {
			section.fail(name, "is not a usable name; use letters, digits, - and _")
		}
		c.Agents[name] = c.readAgent(t)
		c.checkNamesAreFree(t, name)
	}
}

func (c *Config) readAgent(t *table) Agent {
	t.require("kind", `"openai", "webhook" or "proxy"`)
	var a Agent
	if t.has("kind") {
		a.Kind = t.choice("kind", KindOpenAI, KindWebhook, KindProxy)
	}
	if t.has("decision_model") {
		a.DecisionModel = new(c.model(t, "decision_model", ""))
	}
	// Behind the proxy it changes the text, so the owner has to ask for it.
	a.MayDecline = t.flag("may_decline") || !t.has("may_decline") && a.Kind != KindProxy
	a.readSpecialty(t)
	switch a.Kind {
	case KindProxy:
		a.AttachmentLinks = t.choice("attachment_links", "proxy", "discord")
		a.Deliver = t.choice("deliver", "mark", "filter")
		a.Mark = t.choice("mark", "hidden", "typed")
	case KindOpenAI:
		a.readHTTP(t)
		a.Model = t.text("model", "")
		a.Images = t.flag("images")
		a.System = t.text("system", "")
		a.readSession(t)
	case KindWebhook:
		a.readHTTP(t)
		a.Secret = t.secret("secret")
	default:
		// Without a kind there is no telling which keys are wrong.
		t.known = slices.AppendSeq(t.known, maps.Keys(kindsWith))
		return a
	}
	for _, key := range t.keys() {
		if kinds := kindsWith[key]; kinds != nil && !slices.Contains(kinds, a.Kind) {
			t.fail(key, "is for %s agents, and this one's kind is %q; remove it or change the kind", strings.Join(kinds, " and "), a.Kind)
		}
	}
	return a
}

func (a *Agent) readHTTP(t *table) {
	t.require("url", `"http://127.0.0.1:18789/v1"`)
	a.URL = t.url("url", "")
	a.Key = t.secret("key")
	a.Timeout = t.timeout("timeout", 5*time.Minute)
	headers := t.namedTable("headers")
	for _, name := range headers.keys() {
		if !headerName.MatchString(name) {
			t.fail("headers", `has a name that HTTP does not allow; write it like { X-Team = "home" }`)
			headers.known = append(headers.known, name)
			continue
		}
		if a.Headers == nil {
			a.Headers = map[string]string{}
		}
		a.Headers[name] = headers.secret(name)
	}
}

func (a *Agent) readSession(t *table) {
	session := t.text("session", "history")
	how, name, _ := strings.Cut(session, ":")
	how, name = strings.ToLower(how), strings.TrimSpace(name)
	switch {
	case how == "history" && name == "":
	case how == "user" && name == "":
		a.SessionField = "user"
	case how == "header" && headerName.MatchString(name):
		a.SessionHeader = name
	case how == "field" && name != "" && !slices.Contains([]string{"model", "messages", "stream"}, name):
		a.SessionField = name
	default:
		t.fail("session", `is %s; use "history", "user", "header:<Name>" or "field:<name>"`, quote(session))
	}
}

// forGate describes the agent as the gate sees it.
func (a Agent) forGate() gate.Agent {
	agent := gate.Agent{Proxied: a.Kind == KindProxy, Names: a.Names, Match: a.Match, Subject: a.Subject, Examples: a.Examples}
	switch {
	case a.Kind != KindOpenAI:
		agent.Media = allMedia
	case a.Images:
		agent.Media = []channels.MediaKind{channels.Photo}
	}
	return agent
}
