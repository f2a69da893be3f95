package discordapi

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"gatebot/channels"
)

// cards returns the words of each poll, embed and set of components in a body.
func (b body) cards() []string {
	cards := []string{b.Poll.text(), componentText(b.Components)}
	for _, e := range b.Embeds {
		cards = append(cards, e.text())
	}
	return slices.DeleteFunc(cards, func(text string) bool { return text == "" })
}

// An embed is a link's preview, or a card that a program made.
type embed struct {
	Type, Title, URL, Description string

	Author struct{ Name string }
	Fields []struct{ Name, Value string }
	Footer struct{ Text string }
	Image  struct {
		// Copy is on Discord's own host. The original may be anywhere, so it is never fetched.
		Copy string `json:"proxy_url"`
		MIME string `json:"content_type"`
	}
}

func (e embed) text() string {
	lines := []string{e.Author.Name, e.Title, e.Description}
	for _, field := range e.Fields {
		lines = append(lines, field.Name+": "+field.Value)
	}
	if text := joinLines(append(lines, e.Footer.Text)...); text != "" {
		return joinLines(text, e.URL)
	}
	return ""
}

// previews reports whether Discord made e for a link in content. Some sites'
// previews have the type of a program's card, and another host than the link.
func (e embed) previews(content string) bool {
	if cmp.Or(e.Type, "rich") != "rich" {
		return true
	}
	link, err := url.Parse(e.URL)
	return err == nil && len(link.Path) > 1 && strings.Contains(content, link.Path)
}

var messageLink = regexp.MustCompile(`https://(\w+\.)?discord(app)?\.com/channels/\d+/\d+/\d+`)

func (e embed) quotesMessage() bool { return messageLink.MatchString(e.text()) }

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

// A component is a piece of a program's layout: text, a button, or a box of others.
type component struct {
	Content    string      `json:"content"`
	Label      string      `json:"label"`
	URL        string      `json:"url"`
	Components []component `json:"components"`
	Accessory  *component  `json:"accessory"`
}

func (c component) children() []component {
	if c.Accessory == nil {
		return c.Components
	}
	return append(slices.Clip(c.Components), *c.Accessory)
}

func componentText(components []component) string {
	var lines []string
	for _, c := range components {
		lines = append(lines, c.Content, componentText(c.children()))
	}
	return joinLines(lines...)
}

func buttonLinks(components []component) (links []channels.Link) {
	for _, c := range components {
		if c.URL != "" {
			links = append(links, channels.Link{Text: c.Label, URL: c.URL})
		}
		links = append(links, buttonLinks(c.children())...)
	}
	return links
}
