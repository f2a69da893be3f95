package telegram

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-telegram/bot/models"

	"gatebot/internal/platform/markdown"
)

// maxEntities is how many entities Telegram keeps in one message.
const maxEntities = 100

// linkOrHandle matches links only so that an @ inside one is left alone.
var linkOrHandle = regexp.MustCompile(`https?://[\w-]+\.[\w.-]+/[\w./@%=&?#~+-]*|\B(@\w{2,})`)

// defuse marks each @handle in text as code, which keeps it readable and
// notifies nobody. Telegram has no switch for that.
func defuse(text string, entities []models.MessageEntity) []models.MessageEntity {
	all := slices.Concat(rank(text, entities))
	return all[:min(len(all), maxEntities)]
}

// rank sorts entities into those that a message needs and the styles that it can
// do without. It needs its links, and a shield around each handle: code or a link.
func rank(text string, entities []models.MessageEntity) (needed, styles []models.MessageEntity) {
	var shields []models.MessageEntity
	if strings.Contains(text, "@") {
		for _, at := range linkOrHandle.FindAllStringSubmatchIndex(text, -1) {
			if at[2] < 0 {
				continue
			}
			handle := models.MessageEntity{
				Type: models.MessageEntityTypeCode, Offset: markdown.Len(text[:at[2]]), Length: at[3] - at[2],
			}
			// Code or a link around the handle does the job already.
			if i := slices.IndexFunc(entities, hides(handle)); i >= 0 {
				handle = entities[i]
				entities = slices.Delete(entities, i, i+1)
			}
			if !slices.ContainsFunc(shields, hides(handle)) {
				shields = append(shields, handle)
			}
		}
	}
	needed = shields
	for _, e := range entities {
		if e.Type == models.MessageEntityTypeTextLink {
			needed = append(needed, e)
		} else {
			styles = append(styles, e)
		}
	}
	return needed, styles
}

// hides returns a test for whether an entity keeps Telegram from seeing a tag.
func hides(tag models.MessageEntity) func(models.MessageEntity) bool {
	return func(e models.MessageEntity) bool {
		opaque := e.Type == models.MessageEntityTypeCode || e.Type == models.MessageEntityTypePre ||
			e.Type == models.MessageEntityTypeTextLink
		return opaque && e.Offset < tag.Offset+tag.Length && tag.Offset < e.Offset+e.Length
	}
}
