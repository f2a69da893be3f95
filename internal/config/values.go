package config

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

func (t *table) text(key, fallback string) string {
	if s, ok := get[string](t, key, "text in quotes"); ok {
		return strings.TrimSpace(s)
	}
	return fallback
}

func (t *table) flag(key string) bool {
	b, _ := get[bool](t, key, "true or false, without quotes")
	return b
}

func (t *table) integer(key string, fallback, least, most int) int {
	n, ok := get[int64](t, key, "a whole number, without quotes")
	if !ok {
		return fallback
	}
	if n < int64(least) || n > int64(most) {
		t.fail(key, "is %d; use %d to %d", n, least, most)
	}
	return int(n)
}

func (t *table) probability(key string) *float64 {
	if n, ok := t.values[key].(int64); ok {
		t.values[key] = float64(n)
	}
	p, ok := get[float64](t, key, "a number from 0 to 1, such as 0.5, without quotes")
	if !ok {
		return nil
	}
	if !(p >= 0 && p <= 1) {
		t.fail(key, "is %v; use a number from 0 to 1, such as 0.5", p)
	}
	return &p
}

// choice returns one of the options, the first by default.
func (t *table) choice(key string, options ...string) string {
	s := strings.ToLower(t.text(key, options[0]))
	if !slices.Contains(options, s) {
		t.fail(key, "is %s; %s", quote(s), suggest(s, options))
	}
	return s
}

// list also takes one text as a list of one.
func (t *table) list(key, example string) []string {
	want := "a list of texts in quotes, like [" + example + "]"
	if s, ok := t.values[key].(string); ok {
		t.values[key] = []any{s}
	}
	items, _ := get[[]any](t, key, want)
	var texts []string
	for _, item := range items {
		switch s, ok := item.(string); {
		case !ok:
			t.fail(key, "must be %s", want)
		case strings.TrimSpace(s) == "":
			t.fail(key, "has an empty entry; remove it")
		default:
			texts = append(texts, s)
		}
	}
	return texts
}

const day = 24 * time.Hour

var days = regexp.MustCompile(`[\d.]+d`)

// ParseDuration is time.ParseDuration with days, spaces and any letter case.
func ParseDuration(s string) (time.Duration, error) {
	s = strings.ToLower(strings.Join(strings.Fields(s), ""))
	return time.ParseDuration(days.ReplaceAllStringFunc(s, func(part string) string {
		n, err := strconv.ParseFloat(strings.TrimSuffix(part, "d"), 64)
		if err != nil {
			return part
		}
		return strconv.FormatFloat(n*24, 'f', -1, 64) + "h"
	}))
}

func (t *table) duration(key string, fallback time.Duration) time.Duration {
	const want = `a length of time with its unit, in quotes, like "1.5s", "10m", "2h" or "30d"`
	if t.values[key] == int64(0) {
		t.values[key] = "0"
	}
	s, ok := get[string](t, key, want)
	if !ok {
		return fallback
	}
	d, err := ParseDuration(s)
	if err != nil || d < 0 {
		t.fail(key, "is %s; write %s", quote(s), want)
		return fallback
	}
	return d
}

// timeout is a duration that cannot be zero.
func (t *table) timeout(key string, fallback time.Duration) time.Duration {
	d := t.duration(key, fallback)
	if d == 0 {
		t.fail(key, "is zero, which leaves no time for an answer; remove it to get %v", fallback)
	}
	return d
}

var (
	variable    = regexp.MustCompile(`\$\{([A-Za-z_]\w*)\}`)
	badVariable = regexp.MustCompile(`\$\{|^\$[A-Z][A-Z\d_]+$|^%[A-Z][A-Z\d_]+%$`)
	placeholder = regexp.MustCompile(`(?i)<[\w -]+>|^(\w+ )?(your|paste|insert|replace)[-_ ]|^(change[-_ ]?me|todo|(sk-)?(x{3,}|\.{3}|…))$`)
)

// expanded returns text with each ${NAME} read from the environment, or "" if one is unset.
func (t *table) expanded(key string) string {
	s := t.text(key, "")
	if badVariable.MatchString(variable.ReplaceAllString(s, "")) {
		t.fail(key, "has a malformed variable; write it like ${NAME}")
		return ""
	}
	complete := true
	s = variable.ReplaceAllStringFunc(s, func(reference string) string {
		name := reference[2 : len(reference)-1]
		t.src.variablesUsed = append(t.src.variablesUsed, name)
		value := strings.TrimSpace(os.Getenv(name))
		if value == "" {
			complete = false
			t.failRun(key, "needs the environment variable %s, which is not set; set it, or remove this line", name)
		}
		return value
	})
	if !complete {
		return ""
	}
	return s
}

// secret returns a token, key or header. No message may quote it.
func (t *table) secret(key string) string {
	s := t.expanded(key)
	switch {
	case placeholder.MatchString(s):
		t.failRun(key, "is still a placeholder; put the real value there")
	case strings.ContainsFunc(s, unicode.IsControl), strings.ContainsAny(s, "“”‘’«»\u00a0\u200b"):
		t.failRun(key, "holds a line break, a curly quote or an invisible character; paste it again as plain text")
	default:
		return s
	}
	return ""
}

// url returns an HTTP address, which may hold a secret too.
func (t *table) url(key, fallback string) string {
	if !t.has(key) {
		return fallback
	}
	s := t.expanded(key)
	u, err := url.Parse(s)
	switch {
	case s == "":
		return fallback
	case placeholder.MatchString(s):
		t.fail(key, "still holds a placeholder; put the real value there")
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		t.fail(key, `is not a URL; write it in full, like "http://127.0.0.1:8000/v1"`)
	}
	return s
}

// path returns a file's name, taking a relative one from the config's folder.
func (t *table) path(key string) string {
	before := len(t.src.runMistakes)
	s := t.expanded(key)
	// Every command needs its folders.
	t.src.mistakes = append(t.src.mistakes, t.src.runMistakes[before:]...)
	if s == "" {
		return ""
	}
	return resolve(s, filepath.Dir(t.src.path))
}

func resolve(path, dir string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(home, path[1:])
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

var tokenLike = regexp.MustCompile(`[\w-]{24,}`)

// quote shows a value in a message, unless a secret may have been pasted there.
func quote(s string) string {
	return strconv.Quote(tokenLike.ReplaceAllString(s, "…"))
}
