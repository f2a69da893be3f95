package config

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"gatebot/decision"
	"gatebot/gate"
)

// The providers that need no [decision.providers] section.
const (
	Builtin  = "builtin"
	Onnx     = "onnx"
	Trained  = "trained"
	TypeSafe = "typesafe"
)

const typeSafeURL = "https://api.typesafe.ai/v1/systemone"

func (c *Config) readDecision(t *table) {
	d := &c.Decision
	d.Providers = readProviders(t.namedTable("providers"))
	d.Model = c.model(t, "model", Builtin)
	d.Fallback = c.model(t, "fallback", "")
	d.Timeout = t.decisionTimeout("timeout", 1500*time.Millisecond)
	d.Confirm = c.model(t, "confirm", "")
	d.ConfirmTimeout = t.decisionTimeout("confirm_timeout", min(d.Timeout, decision.MaxTimeout))
	d.Rubric = readRubric(t.table("rubric"))
	onnx := t.table("onnx")
	d.ONNX = ONNX{Dir: onnx.path("dir"), Runtime: onnx.path("runtime"), Threads: onnx.integer("threads", 0, 0, 256)}
}

func (t *table) decisionTimeout(key string, fallback time.Duration) time.Duration {
	timeout := t.timeout(key, fallback)
	if timeout > decision.MaxTimeout {
		t.fail(key, "is too long; use %v at most", decision.MaxTimeout)
	}
	return timeout
}

func readProviders(section *table) map[string]Provider {
	// The ambient key goes to TypeSafe's own address and nowhere else.
	typeSafe := Provider{URL: typeSafeURL, Key: strings.TrimSpace(os.Getenv("TYPESAFE_API_KEY"))}
	providers := map[string]Provider{TypeSafe: typeSafe}
	src := section.src
	for _, name := range section.keys() {
		t := section.table(name)
		if !plainName.MatchString(name) || name == Builtin || name == Onnx || name == Trained {
			section.fail(name, "is not a usable name; use letters, digits, - and _, and not builtin, onnx or trained")
		}
		// A provider that no chat uses may lack its variables.
		before := len(src.runMistakes)
		p := Provider{URL: t.url("url", ""), Key: t.secret("key")}
		p.Unset = src.report(src.runMistakes[before:])
		src.runMistakes = src.runMistakes[:before]

		if name == TypeSafe && (!t.has("url") || p.URL == typeSafeURL) {
			p.URL, p.Key = typeSafeURL, cmp.Or(p.Key, typeSafe.Key)
		} else {
			t.require("url", `"http://127.0.0.1:8009/v1/systemone"`)
		}
		providers[name] = p
	}
	return providers
}

// NeedsKey reports whether the server is known to refuse calls without a key.
func (p Provider) NeedsKey() bool { return p.URL == typeSafeURL }

func readRubric(t *table) gate.Rubric {
	r := gate.DefaultRubric()
	for key, wording := range map[string]*string{
		"reply": &r.Reply, "yes": &r.Yes, "no": &r.No,
		"route": &r.Route, "quick_fact": &r.QuickFact, "agent_team": &r.AgentTeam, "not_for_bot": &r.NotForBot,
	} {
		if *wording = t.text(key, *wording); *wording == "" {
			t.fail(key, "is empty; describe it in words, or remove it to get the default")
		}
	}
	if r != gate.DefaultRubric() {
		// Verdicts under different wordings must not share a version.
		sum := sha256.Sum256(fmt.Appendf(nil, "%q", r))
		r.Version = fmt.Sprintf("custom-%x", sum[:4])
	}
	r.Version = t.text("version", r.Version)
	if n := utf8.RuneCountInString(r.Version); n < 1 || n > 128 {
		t.fail("version", "must have 1 to 128 characters")
	}
	return r
}

// model reads a key that names a decision model.
func (c *Config) model(t *table, key, fallback string) string {
	name, err := c.resolveModel(t.text(key, fallback), filepath.Dir(c.Path))
	if err != nil {
		t.fail(key, "%v", err)
	}
	return name
}

// ResolveModel checks a model's name from the command line, and returns it as
// a config would hold it.
func (c *Config) ResolveModel(name string) (string, error) {
	name, err := c.resolveModel(strings.TrimSpace(name), ".")
	if err != nil {
		return "", fmt.Errorf("the model %w", err)
	}
	return name, nil
}

// resolveModel takes a model's own files from dir.
func (c *Config) resolveModel(name, dir string) (string, error) {
	if name == "" || strings.EqualFold(name, Builtin) {
		return strings.ToLower(name), nil
	}
	provider, id := SplitModel(name)
	providers := append(slices.Sorted(maps.Keys(c.Decision.Providers)), Onnx, Trained)
	switch known := slices.Contains(providers, provider); {
	case known && id == "":
		return "", fmt.Errorf(`is %s, which is only a provider; write "%s/<model>"`, quote(name), provider)
	case known && (provider == Onnx || provider == Trained) && (strings.HasPrefix(id, ".") || strings.HasPrefix(id, "~")):
		return provider + "/" + resolve(id, dir), nil
	case known:
		return name, nil
	case id == "" && closest(name, []string{Builtin}) != "":
		return "", fmt.Errorf("is %s; did you mean %q?", quote(name), Builtin)
	case id == "":
		return "", fmt.Errorf(`is %s; use "builtin", "onnx/<id>", "typesafe/jev-latest", "<provider>/<model>", or "" for none`, quote(name))
	}
	return "", fmt.Errorf("is %s, but there is no such provider; add it under [decision.providers], or %s", quote(name), suggest(provider, providers))
}

// SplitModel splits a model's name into its provider and the provider's own name for it.
func SplitModel(name string) (provider, id string) {
	provider, id, _ = strings.Cut(name, "/")
	return provider, id
}

// Models returns every model that some chat may use, the fallback and the
// confirming one included, sorted.
func (c *Config) Models() []string {
	names := []string{c.Decision.Fallback, c.Decision.Confirm}
	for _, p := range c.policies() {
		names = append(names, p.Model)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// SubjectModels returns the models of the chats in which an agent has a subject, sorted.
func (c *Config) SubjectModels() []string {
	var names []string
	for _, p := range c.policies() {
		if p.Model != "" && hasSubject(p) {
			names = append(names, p.Model)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *Config) usesProvider(name string) bool {
	return slices.ContainsFunc(c.Models(), func(model string) bool { return strings.HasPrefix(model, name+"/") })
}
