package tokenizer

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

type normalizer func(string) string

type normalizerSpec struct {
	Type       string            `json:"type"`
	Steps      []*normalizerSpec `json:"normalizers"`
	Charsmap   []byte            `json:"precompiled_charsmap"`
	StripLeft  bool              `json:"strip_left"`
	StripRight bool              `json:"strip_right"`
	Pattern    struct{ String, Regex string }
	Content    string `json:"content"`
}

func (s *normalizerSpec) build() (normalizer, error) {
	if s == nil {
		return func(text string) string { return text }, nil
	}
	switch s.Type {
	case "Sequence":
		return s.sequence()
	case "NFC":
		return norm.NFC.String, nil
	case "NFKC":
		return norm.NFKC.String, nil
	case "Strip":
		return s.strip, nil
	case "Replace":
		return s.replacer()
	case "Precompiled":
		return newCharsmap(s.Charsmap)
	}
	return nil, fmt.Errorf("the normalizer %q is not supported", s.Type)
}

func (s *normalizerSpec) sequence() (normalizer, error) {
	steps := make([]normalizer, len(s.Steps))
	for i, step := range s.Steps {
		var err error
		if steps[i], err = step.build(); err != nil {
			return nil, err
		}
	}
	return func(text string) string {
		for _, step := range steps {
			text = step(text)
		}
		return text
	}, nil
}

func (s *normalizerSpec) strip(text string) string {
	if s.StripLeft {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	if s.StripRight {
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	}
	return text
}

func (s *normalizerSpec) replacer() (normalizer, error) {
	if s.Pattern.Regex == "" {
		return strings.NewReplacer(s.Pattern.String, s.Content).Replace, nil
	}
	// In these files \s is all of Unicode's white space. In Go it is ASCII only.
	pattern, err := regexp.Compile(strings.ReplaceAll(s.Pattern.Regex, `\s`, `[\t-\r\x{85}\p{Z}]`))
	if err != nil {
		return nil, fmt.Errorf("the pattern %q is not supported: %w", s.Pattern.Regex, err)
	}
	return func(text string) string { return pattern.ReplaceAllLiteralString(text, s.Content) }, nil
}
