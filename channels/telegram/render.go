package telegram

import (
	"github.com/go-telegram/bot/models"

	"gatebot/internal/platform/markdown"
)

var entityTypes = map[markdown.Style]models.MessageEntityType{
	markdown.Bold:          models.MessageEntityTypeBold,
	markdown.Heading:       models.MessageEntityTypeBold,
	markdown.Italic:        models.MessageEntityTypeItalic,
	markdown.Strikethrough: models.MessageEntityTypeStrikethrough,
	markdown.Spoiler:       models.MessageEntityTypeSpoiler,
	markdown.InlineCode:    models.MessageEntityTypeCode,
	markdown.CodeBlock:     models.MessageEntityTypePre,
	markdown.Link:          models.MessageEntityTypeTextLink,
	markdown.Quote:         models.MessageEntityTypeBlockquote,
}

// render turns Markdown into a text and its entities. Unlike Telegram's own
// markup, these need no escaping, so no character in an answer can break them.
func render(md string) (string, []models.MessageEntity) {
	text := markdown.Parse(md)
	var entities []models.MessageEntity
	for _, span := range text.Spans {
		covered := text.Plain[span.Start:span.End]
		e := models.MessageEntity{Type: entityTypes[span.Style], Offset: markdown.Len(text.Plain[:span.Start]), Length: markdown.Len(covered)}
		switch span.Style {
		case markdown.ListMarker:
			continue
		case markdown.CodeBlock:
			e.Language = span.Detail
		case markdown.Link:
			if e.URL = span.Detail; e.URL == covered {
				continue // Telegram finds it by itself
			}
		}
		entities = append(entities, e)
	}
	return text.Plain, entities
}

// size returns how much of a message md fills. A message is also full when it
// has as many links and handles as Telegram keeps entities.
func size(md string) int {
	text, entities := render(md)
	needed, _ := rank(text, entities)
	return max(markdown.Len(text), len(needed)*maxText/maxEntities)
}
