package decision

import (
	"fmt"
	"strings"
)

// SubjectQuestion is the id of the choice that picks an agent by its subject.
// Each option but the last is an agent, described by a Subject. The last stands
// for none of them.
const SubjectQuestion = "subject"

// A Subject is an option's description with examples of what belongs under it.
// A model that compares meanings reads every example. Any other reads its text.
type Subject struct {
	About    string
	Examples []string
}

// Small models take little text, so only this much of the examples is written out.
const (
	writtenExamples = 5
	exampleLength   = 80
)

// MarshalText returns the description, followed by the first few examples.
func (s Subject) MarshalText() ([]byte, error) {
	if len(s.Examples) == 0 {
		return []byte(s.About), nil
	}
	var quoted []string
	for _, example := range s.Examples[:min(len(s.Examples), writtenExamples)] {
		quoted = append(quoted, fmt.Sprintf("“%.*s”", exampleLength, example))
	}
	return []byte(strings.TrimSpace(s.About + " For example: " + strings.Join(quoted, ", "))), nil
}
