package decision

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestSubjectIsWrittenAsShortText(t *testing.T) {
	for want, subject := range map[string]Subject{
		`"Code."`:                       {About: "Code."},
		`"For example: “review it”"`:    {Examples: []string{"review it"}},
		`"Code. For example: “a”, “b”"`: {"Code.", []string{"a", "b"}},
		`"For example: “a”, “a”, “a”, “a”, “a”"`:           {Examples: slices.Repeat([]string{"a"}, 9)},
		`"For example: “` + strings.Repeat("я", 80) + `”"`: {Examples: []string{strings.Repeat("я", 500)}},
	} {
		if got, err := json.Marshal(subject); err != nil || string(got) != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}
