package config

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gatebot/gate"
)

// Subjects and examples go to the model with every message, so they are kept short.
const (
	maxExamples   = 50
	maxSubjectLen = 500
)

// readSpecialty reads what the gate picks an agent by.
func (a *Agent) readSpecialty(t *table) {
	a.Names = readNames(t)
	a.Match = t.patterns("match")
	a.Subject = t.text("subject", "")
	a.Examples = t.list("examples", `"review my branch"`)

	tooLong := func(text string) bool { return utf8.RuneCountInString(text) > maxSubjectLen }
	if tooLong(a.Subject) {
		t.fail("subject", "is too long; say it in one line, of %d characters at most", maxSubjectLen)
	}
	if len(a.Examples) > maxExamples || slices.ContainsFunc(a.Examples, tooLong) {
		t.fail("examples", "is too long; give %d at most, of up to %d characters each", maxExamples, maxSubjectLen)
	}
}

// checkNamesAreFree reports a name that the agent shares with one read before it.
func (c *Config) checkNamesAreFree(t *table, agent string) {
	for _, name := range c.Agents[agent].Names {
		for _, other := range c.agentNames() {
			if other != agent && slices.ContainsFunc(c.Agents[other].Names, sameName(name)) {
				t.fail("names", "has %s, and so has agents.%s; give each agent names of its own, and put shared ones in assistant.names", quote(name), other)
			}
		}
	}
}

// sameName compares names as the gate does.
func sameName(name string) func(string) bool {
	fold := func(s string) string {
		return strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(s, "@")), "ё", "е")
	}
	return func(other string) bool { return fold(name) == fold(other) }
}

// readSpecialists reads a chat's list of agents.
func (c *Config) readSpecialists(t *table) []string {
	var names []string
	for _, name := range t.list("agents", `"coder"`) {
		if name = strings.TrimSpace(name); !slices.Contains(names, name) {
			names = append(names, name)
		}
		if _, ok := c.Agents[name]; !ok {
			t.fail("agents", "has %s, but there is no such agent; add it under [agents], or %s", quote(name), suggest(name, c.agentNames()))
		}
	}
	return names
}

// checkOnlyOnSubject reports a section that would drop every guess. settings are its own.
func (c *Config) checkOnlyOnSubject(t *table, settings []setting) {
	d := c.base.with(settings)
	if t.values["only_on_subject"] == true && !hasSubject(d.Policy) {
		t.fail("only_on_subject", `is on, but no agent here has a subject; add a line like subject = "Questions about our app." under the agent`)
	}
}

func hasSubject(p gate.Policy) bool {
	return slices.ContainsFunc(p.Specialists, func(name string) bool { return p.Agents[name].HasSubject() })
}
