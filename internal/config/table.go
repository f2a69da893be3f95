package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// A table is one section. Its getters note a mistake and return the default,
// so that one pass finds all mistakes. A key that nobody asks for is unknown.
type table struct {
	src    *source
	name   toml.Key
	values map[string]any
	known  []string
	// named says that its keys are names of the owner's choosing, as under [agents].
	named bool
	// hint, if set, is the advice for an unknown key that is no slip.
	hint string
}

func (s *source) root() *table { return s.newTable(nil, s.values) }

func (s *source) newTable(name toml.Key, values map[string]any) *table {
	t := &table{src: s, name: name, values: values}
	s.tables = append(s.tables, t)
	return t
}

// table returns a subsection, which is empty if it is missing.
func (t *table) table(key string) *table {
	values, _ := get[map[string]any](t, key, "a section; write ["+t.key(key).String()+"] on a line of its own, with its keys below")
	return t.src.newTable(t.key(key), values)
}

// namedTable returns a subsection whose keys are names of the owner's choosing.
func (t *table) namedTable(key string) *table {
	section := t.table(key)
	section.named = true
	return section
}

func (t *table) key(key string) toml.Key { return append(slices.Clone(t.name), key) }

func (t *table) keys() []string { return slices.Sorted(maps.Keys(t.values)) }

// has also makes the key a known one.
func (t *table) has(key string) bool {
	t.known = append(t.known, key)
	_, ok := t.values[key]
	return ok
}

// get returns the key's value if it is there and is a T, which want describes.
func get[T any](t *table, key, want string) (T, bool) {
	value, ok := t.values[key].(T)
	if t.has(key) && !ok {
		t.fail(key, "must be %s", want)
	}
	return value, ok
}

// require reports a key that is missing or empty.
func (t *table) require(key, example string) {
	if text, isText := t.values[key].(string); !t.has(key) || isText && strings.TrimSpace(text) == "" {
		t.fail(key, "is missing; set it to something like %s", example)
	}
}

// maxMistakes is how many mistakes are reported at once.
const maxMistakes = 20

func (t *table) fail(key, format string, args ...any) {
	m := mistake{key: t.key(key), text: fmt.Sprintf(format, args...)}
	if len(t.src.mistakes) < maxMistakes && !slices.ContainsFunc(t.src.mistakes, func(old mistake) bool { return slices.Equal(old.key, m.key) }) {
		t.src.mistakes = append(t.src.mistakes, m)
	}
}

// failRun notes a mistake that stops only the daemon.
func (t *table) failRun(key, format string, args ...any) {
	t.src.runMistakes = append(t.src.runMistakes, mistake{key: t.key(key), text: fmt.Sprintf(format, args...)})
}

func (s *source) rejectUnknownKeys() {
	for _, t := range s.tables {
		for _, key := range t.keys() {
			if len(t.src.mistakes) < maxMistakes && !slices.Contains(t.known, key) {
				t.fail(key, "is not a known key; %s", t.advise(key))
			}
		}
	}
}

// advise guesses what an unknown key was meant to be.
func (t *table) advise(key string) string {
	near := closest(key, t.known)
	if near == "" && t.hint != "" {
		return t.hint
	}
	var homes []string
	for _, other := range t.src.tables {
		if other.named || !slices.Contains(other.known, key) {
			continue
		}
		if len(other.name) == 0 {
			return "move it to the top of the file, above the first [section]"
		}
		homes = append(homes, "["+other.name.String()+"]")
	}
	if near != "" {
		return "did you mean " + near + "?"
	}
	if len(homes) > 0 && len(homes) <= 2 {
		return "it belongs under " + strings.Join(homes, " or ")
	}
	return "the keys here are " + strings.Join(slices.Compact(slices.Sorted(slices.Values(t.known))), ", ")
}

// closest returns the candidate that word is a likely slip for, or "".
func closest(word string, candidates []string) string {
	best, least := "", len(word)/4+2
	for _, c := range candidates {
		if d := distance(strings.ToLower(word), strings.ToLower(c)); d < least {
			best, least = c, d
		}
	}
	return best
}

// distance is the Levenshtein distance.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// suggest ends a message about a word that is not among the options.
func suggest(word string, options []string) string {
	if near := closest(word, options); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return `use "` + strings.Join(options, `" or "`) + `"`
}
