package discordapi

import (
	"fmt"
	"strings"
)

type poll struct {
	Question struct{ Text string }
	Answers  []struct {
		ID    int `json:"answer_id"`
		Shown struct {
			Text  string
			Emoji struct{ Name string }
		} `json:"poll_media"`
	}
	Results struct {
		Counts []struct{ ID, Count int } `json:"answer_counts"`
	}
}

func (p *poll) text() string {
	if p == nil {
		return ""
	}
	lines := []string{"[poll] " + p.Question.Text}
	for _, answer := range p.Answers {
		line := "- " + strings.TrimSpace(answer.Shown.Emoji.Name+" "+answer.Shown.Text)
		for _, votes := range p.Results.Counts {
			if votes.ID == answer.ID && votes.Count > 0 {
				line += fmt.Sprintf(" (votes: %d)", votes.Count)
			}
		}
		lines = append(lines, line)
	}
	return joinLines(lines...)
}
