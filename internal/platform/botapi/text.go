package botapi

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/go-telegram/bot/models"

	"gatebot/channels"
)

// An entity marks a span of a text, in UTF-16 units.
type entity struct {
	Type   models.MessageEntityType `json:"type"`
	Offset int                      `json:"offset"`
	Length int                      `json:"length"`
	User   *models.User             `json:"user"`
	URL    string                   `json:"url"`
}

// read fills in a message's text, the tags, links and command in it, and its media.
func (c *content) read(m *channels.Message, me channels.Identity) {
	m.Media = c.media()
	switch {
	case c.Text != "":
		readEntities(m, c.Text, c.Entities, me)
	case c.Caption != "":
		readEntities(m, c.Caption, c.CaptionEntities, me)
	case c.Rich != nil:
		m.Text = strings.TrimSpace(readRich(m, c.Rich, me))
	default:
		m.Text = c.describe()
	}
	for _, button := range slices.Concat(c.Markup.Rows...) {
		link(m, button.Text, button.URL)
	}
	// A preview may outlive its link, or never have had one.
	if url := c.Preview.URL; !slices.ContainsFunc(m.Links, func(l channels.Link) bool { return l.URL == url }) {
		link(m, "", url)
	}
}

// link notes an address, unless the text spells it out.
func link(m *channels.Message, text, url string) {
	if url != "" && !strings.Contains(m.Text, url) {
		m.Links = append(m.Links, channels.Link{Text: text, URL: url})
	}
}

func readEntities(m *channels.Message, text string, entities []entity, me channels.Identity) {
	m.Text = text
	if len(entities) == 0 {
		return
	}
	units := utf16.Encode([]rune(text))
	slice := func(from, to int) string { return string(utf16.Decode(units[from:to])) }
	slices.SortStableFunc(entities, func(a, b entity) int { return cmp.Compare(a.Offset, b.Offset) })

	var shown strings.Builder
	copied := 0
	for _, e := range entities {
		if e.Offset < copied || e.Length <= 0 || e.Length > len(units)-e.Offset {
			continue
		}
		end := e.Offset + e.Length
		words := slice(e.Offset, end)
		switch {
		case e.Type == models.MessageEntityTypeMention:
			handle := strings.TrimPrefix(words, "@")
			tag(m, handle, strings.EqualFold(handle, me.Handle))
		case e.Type == models.MessageEntityTypeTextLink:
			link(m, words, e.URL)
		case e.Type == models.MessageEntityTypeBotCommand:
			name, target, named := strings.Cut(strings.TrimPrefix(words, "/"), "@")
			ours := strings.EqualFold(target, me.Handle)
			if e.Offset == 0 {
				args := strings.TrimSpace(slice(end, len(units)))
				m.Command = &channels.Command{Name: strings.ToLower(name), Args: args, Foreign: named && !ours}
			}
			m.Tagged = m.Tagged || named && ours
		case e.Type == models.MessageEntityTypeTextMention && e.User != nil:
			name := strings.TrimPrefix(words, "@")
			tag(m, name, decimal(e.User.ID) == me.ID)
			shown.WriteString(slice(copied, e.Offset) + "@" + name)
			copied = end
		}
	}
	m.Text = shown.String() + slice(copied, len(units))
}

func tag(m *channels.Message, name string, ours bool) {
	switch {
	case ours:
		m.Tagged = true
	case slices.Contains([]string{"everyone", "here", "all"}, strings.ToLower(name)):
		// Telegram marks these like handles, but they name nobody.
	default:
		m.Mentions = append(m.Mentions, name)
	}
}

// richParts names the fields of a rich message's nodes that hold its words.
var richParts = []string{"summary", "text", "expression", "blocks", "items", "cells", "caption"}

// readRich returns the words of a rich message, whatever its nodes' types, and
// notes the tags and links in it.
func readRich(m *channels.Message, node any, me channels.Identity) string {
	var words strings.Builder
	switch node := node.(type) {
	case string:
		return node
	case []any:
		for _, child := range node {
			words.WriteString(readRich(m, child, me))
		}
	case map[string]any:
		for _, part := range richParts {
			children, isList := node[part].([]any)
			if !isList || part == "text" || part == "summary" {
				words.WriteString(readRich(m, node[part], me))
				continue
			}
			for _, child := range children {
				words.WriteString(strings.TrimSuffix(readRich(m, child, me), "\n") + "\n")
			}
		}
		if handle, ok := node["username"].(string); ok {
			handle = strings.TrimPrefix(handle, "@")
			tag(m, handle, strings.EqualFold(handle, me.Handle))
		}
		if url, ok := node["url"].(string); ok {
			link(m, words.String(), url)
		}
		if user, ok := node["user"].(map[string]any); ok {
			id, _ := user["id"].(float64)
			tag(m, words.String(), decimal(int64(id)) == me.ID)
		}
	}
	return words.String()
}
