package discordapi

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// embedTexts returns the words of each poll, embed and set of components in a body.
func (b body) embedTexts() []string {
	texts := []string{b.Poll.text(), componentText(b.Components)}
	for _, e := range b.Embeds {
		texts = append(texts, e.text())
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// An embed is a link's preview, or a box of text that a program made.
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
// previews have the type of a program's embed, and another host than the link.
func (e embed) previews(content string) bool {
	if cmp.Or(e.Type, "rich") != "rich" {
		return true
	}
	link, err := url.Parse(e.URL)
	return err == nil && len(link.Path) > 1 && strings.Contains(content, link.Path)
}

var messageLink = regexp.MustCompile(`https://(\w+\.)?discord(app)?\.com/channels/\d+/\d+/\d+`)

func (e embed) quotesMessage() bool { return messageLink.MatchString(e.text()) }
