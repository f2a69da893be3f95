package discordapi

import (
	"slices"

	"gatebot/channels"
)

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
