package phrase

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestEveryMatchHasItsPatternsSpelling(t *testing.T) {
	for _, section := range slices.Sorted(maps.Keys(sections(patternsFile))) {
		p := newPattern(section, "^%s")
		matches := rapid.StringMatching(p.compiled().String())
		t.Run(section, rapid.MakeCheck(func(t *rapid.T) {
			if text := matches.Draw(t, "text"); p.find(text) == nil {
				t.Fatalf("%q is ruled out", text)
			}
		}))
	}
}

func TestChatterLacksTheSpellingOfAHush(t *testing.T) {
	for _, text := range []string{"we are late again", "купи хлеба по дороге"} {
		if hushPatterns[IfNear].spelling().isIn(text) {
			t.Errorf("%q is not ruled out", text)
		}
	}
}
