package markdown

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

func TestSplit(t *testing.T) {
	tests := []struct {
		name, md string
		limit    int
		want     []string
	}{
		{"blank", " \n\n", 10, nil},
		{"fits", "one\n\ntwo\n", 8, []string{"one\n\ntwo"}},
		{"paragraphs", "one\n\ntwo\nthree", 10, []string{"one", "two\nthree"}},
		{"lines", "one two\nthree four", 15, []string{"one two", "three four"}},
		{"words", "раз два три", 9, []string{"раз два", "три"}},
		{"surrogates", "😀😀😀", 5, []string{"😀😀", "😀"}},
		{"flags", "🇰🇿🇵🇹", 6, []string{"🇰🇿", "🇵🇹"}},
		{"code kept whole", "Run:\n```\na\n\nb\n```\nDone", 14, []string{"Run:", "```\na\n\nb\n```", "Done"}},
		{"code reopened", "```go\na()\nb()\nc()\n```\nok", 18, []string{"```go\na()\nb()\n```", "```go\nc()\n```\nok"}},
		{"code left open", "~~~\naaaa\nbbbb\ncccc", 17, []string{"~~~\naaaa\n~~~", "~~~\nbbbb\ncccc\n~~~"}},
		{"fence in code", "````\n```\naaaa\n```\n````", 19, []string{"````\n```\naaaa\n````", "````\n```\n````"}},
		{"code in a list", "  ```\n  aa\n  bb\n  ```", 18, []string{"  ```\n  aa\n  ```", "  ```\n  bb\n  ```"}},
		{"inline code", "```a``` one two three", 12, []string{"```a``` one", "two three"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if diff := cmp.Diff(tt.want, split(tt.md, tt.limit)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("one two\n\nтри 😀 четыре\r\nfive", uint8(7))
	f.Add("a\n```go\nb\n\nc d e f g h i j k\n```\nz", uint8(16))
	f.Add("~~~ a very long info string\nx", uint8(9))
	f.Add("👩‍👩‍👧‍👦\xff", uint8(0))
	f.Fuzz(func(t *testing.T, md string, n uint8) {
		limit := int(n) + 2
		pieces := split(md, limit)
		for _, p := range pieces {
			if Len(p) > limit || strings.TrimSpace(p) == "" {
				t.Errorf("piece %q is blank or over %d", p, limit)
			}
			if utf8.ValidString(md) && !utf8.ValidString(p) {
				t.Errorf("piece %q is cut inside a character", p)
			}
		}
		got, want := ink(strings.Join(pieces, "\n")), ink(md)
		if !strings.ContainsAny(md, "`~") && got != want {
			t.Errorf("text changed from %q to %q", want, got)
		}
		// Fences are added to code, and left out around none.
		for _, b := range blocks(md) {
			text := b.text
			if b.fence != "" {
				_, text, _ = strings.Cut(text, "\n")
			}
			for _, r := range ink(text) {
				var found bool
				if _, got, found = strings.Cut(got, string(r)); !found {
					t.Fatalf("%q of %q is missing from %q", r, md, pieces)
				}
			}
		}
	})
}

// ink returns s without white space and fence characters.
func ink(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '`' || r == '~' {
			return -1
		}
		return r
	}, s)
}

func TestPiecesAreNotMuchLongerThanTheAnswer(t *testing.T) {
	code := strings.Repeat("x\n", 5000)
	for name, md := range map[string]string{
		"a long opening line":      "```" + strings.Repeat("a", 4086) + "\n" + code,
		"a long fence":             strings.Repeat("`", 2045) + "\n" + code,
		"a deep indent":            strings.Repeat(" ", 2040) + "```\n" + code,
		"blank lines at the end":   "```\n" + code + "```" + strings.Repeat("\n", 50_000),
		"one long cell of a table": "|" + strings.Repeat("a", 4000) + "|b|\n|-|-|\n" + strings.Repeat("|some words|and more|\n", 500),
	} {
		if total := len(strings.Join(Pieces(md, 4096, Len), "")); total > 2*len(md) {
			t.Errorf("%s: %d bytes became %d", name, len(md), total)
		}
	}
}
