package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// A source is a parsed file, or the environment, and the mistakes found in it so far.
type source struct {
	path   string // "" for the environment
	text   string
	values map[string]any
	tables []*table
	// top and meta are the text decoded once more, to find the lines of mistakes.
	top  map[string]toml.Primitive
	meta toml.MetaData
	// variablesUsed lists the NAME of each ${NAME} that was read.
	variablesUsed []string

	mistakes    []mistake
	runMistakes []mistake // these stop only the daemon
}

// A mistake is something wrong with one key. Its text goes on from the key's name.
type mistake struct {
	key  toml.Key
	text string
	line int // set for the report
}

func parse(path, text string) (*source, error) {
	s := &source{path: path, text: text}
	_, err := toml.Decode(text, &s.values)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, s.syntaxError(syntax)
	}
	return s, err
}

// report returns the mistakes as one error, a line each in the file's order.
func (s *source) report(mistakes []mistake) error {
	mistakes = slices.Clone(mistakes)
	for i, m := range mistakes {
		mistakes[i].line = s.line(m.key)
	}
	slices.SortStableFunc(mistakes, func(a, b mistake) int { return cmp.Compare(a.line, b.line) })
	var errs []error
	for _, m := range mistakes {
		where := variableFor(m.key.String())
		if s.path != "" {
			where = s.place(m.line) + m.key.String()
		}
		errs = append(errs, errors.New(strings.TrimSpace(where+" "+m.text)))
	}
	return errors.Join(errs...)
}

func (s *source) place(line int) string {
	if line == 0 {
		return s.path + ": "
	}
	return fmt.Sprintf("%s, line %d: ", s.path, line)
}

// line returns the line of key or, if it is missing, of its section; 0 if
// neither is there. The toml package tells a key's position only in an error,
// so this provokes one.
func (s *source) line(key toml.Key) int {
	if s.top == nil {
		s.meta, _ = toml.Decode(s.text, &s.top)
	}
	meta, level, line := &s.meta, s.top, 0
	for _, part := range key {
		value, ok := level[part]
		if !ok {
			break
		}
		if at, ok := errors.AsType[toml.ParseError](meta.PrimitiveDecode(value, &refuser{})); ok {
			line = cmp.Or(at.Position.Line, line)
		}
		level = nil
		_ = meta.PrimitiveDecode(value, &level) // fails where the key is not a table, which ends the walk
	}
	if line == 0 { // as for "a" in [a.b]
		for _, inner := range meta.Keys() {
			if len(key) > 0 && len(inner) > len(key) && slices.Equal(inner[:len(key)], key) {
				return s.line(inner)
			}
		}
	}
	return line
}

type refuser struct{}

func (*refuser) UnmarshalTOML(any) error { return errors.ErrUnsupported }

// syntaxHints pairs the look of a line that TOML refuses with the usual cause.
var syntaxHints = []struct {
	looks *regexp.Regexp
	fix   string
}{
	{regexp.MustCompile(`(^|[=\[,.])\s*[“”„‘’«»]|[“”’»]\s*[,\]]*\s*$`), `it has curly quotes; retype them as straight ones (")`},
	{regexp.MustCompile(`[\x{a0}\x{200b}\x{202f}\x{feff}]`), "it has a non-breaking or invisible space; retype the line"},
	{regexp.MustCompile(`^[^']*"[^"]*\\[^"\\]`), `a backslash is special between double quotes; put patterns and Windows paths in single quotes ('...')`},
	{regexp.MustCompile(`^\s*\[\s*chats\.[^"']`), `the chat needs quotes, as in [chats."telegram:-1001234567890"]`},
	{regexp.MustCompile(`^\s*\[`), "write a section's name like [agents.main], in Latin letters, on a line of its own"},
	{regexp.MustCompile("^\\s*```"), "remove the ``` lines that came with the pasted text"},
	{regexp.MustCompile(`^\s*(//|;)`), "a comment starts with #"},
	{regexp.MustCompile(`^\s*\w+\s*:`), "write key = value, with = rather than a colon"},
	{regexp.MustCompile(`=\s*\d+,\d+\s*(#|$)`), "write decimals with a point, as in 0.5"},
	{regexp.MustCompile(`(?i)=\s*(true|false|yes|no)\s*(#|$)`), "write true or false, in lower case"},
	{regexp.MustCompile(`=\s*(#|$)`), "the value is missing; add one or remove the line"},
	{regexp.MustCompile(`^[^=]*=\s*\[?\s*[^\s"'\[{]`), `text needs quotes, as in key = "text"`},
}

// syntaxError words the fault itself, as the parser's message may quote a secret.
func (s *source) syntaxError(e toml.ParseError) error {
	lines := strings.Split(s.text, "\n")
	number := min(max(e.Position.Line, 1), len(lines))
	where := s.place(number)
	if key := leadingKey.FindStringSubmatch(lines[number-1]); key != nil {
		where += key[1] + ": "
	}
	if strings.Contains(e.Message, "already") {
		return fmt.Errorf("%sthis key or section appears twice; keep one", where)
	}
	for _, hint := range syntaxHints {
		if hint.looks.MatchString(lines[number-1]) {
			return fmt.Errorf("%snot valid TOML: %s", where, hint.fix)
		}
	}
	return fmt.Errorf(`%snot valid TOML; write key = "value", and look for a missing quote, comma or bracket here or just above`, where)
}

var leadingKey = regexp.MustCompile(`^\s*([a-z_.]{1,30})\s*=`)
