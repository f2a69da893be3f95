package botapi

import (
	"cmp"
	"fmt"
	"strings"

	"gatebot/channels"
)

// content is the fields of a message that a person fills.
type content struct {
	Text            string   `json:"text"`
	Entities        []entity `json:"entities"`
	Caption         string   `json:"caption"`
	CaptionEntities []entity `json:"caption_entities"`
	Rich            any      `json:"rich_message"`

	Photo     []file `json:"photo"`
	Animation *file  `json:"animation"`
	Sticker   *file  `json:"sticker"`
	Voice     *file  `json:"voice"`
	Video     *file  `json:"video"`
	VideoNote *file  `json:"video_note"`
	LivePhoto *file  `json:"live_photo"`
	Audio     *file  `json:"audio"`
	Document  *file  `json:"document"`

	Location *struct{ Latitude, Longitude float64 } `json:"location"`
	Venue    struct{ Title, Address string }        `json:"venue"`
	Contact  *struct {
		Name  string `json:"first_name"`
		Phone string `json:"phone_number"`
	} `json:"contact"`
	Poll *struct {
		Question string
		Options  []struct{ Text string }
	} `json:"poll"`
	Checklist *struct {
		Title string
		Tasks []struct{ Text string }
	} `json:"checklist"`

	// These say nothing that we can read, but are no service notices.
	Dice      any `json:"dice"`
	Game      any `json:"game"`
	Story     any `json:"story"`
	PaidMedia any `json:"paid_media"`
	Widget    any `json:"widget"`
}

type file struct {
	ID   string `json:"file_id"`
	Name string `json:"file_name"`
	MIME string `json:"mime_type"`
	Size int64  `json:"file_size"`
}

// hasContent tells what someone wrote from a service notice.
func (c *content) hasContent() bool {
	unreadable := c.Rich != nil || c.Dice != nil || c.Game != nil || c.Story != nil || c.PaidMedia != nil || c.Widget != nil
	return c.Text != "" || c.Caption != "" || unreadable || c.media() != nil || c.describe() != ""
}

// media returns the attachment. A message has one at most: an animation comes
// as a document too, for old clients.
func (c *content) media() []channels.Media {
	var largest *file
	if n := len(c.Photo); n > 0 {
		largest = &c.Photo[n-1]
	}
	for _, m := range []struct {
		file *file
		kind channels.MediaKind
		mime string
	}{
		{largest, channels.Photo, "image/jpeg"},
		{c.Animation, channels.GIF, "video/mp4"},
		{c.Sticker, channels.Sticker, ""},
		{c.Voice, channels.Voice, "audio/ogg"},
		{c.Video, channels.Video, "video/mp4"},
		{c.VideoNote, channels.Video, "video/mp4"},
		{c.LivePhoto, channels.Video, "video/mp4"},
		{c.Audio, channels.File, ""},
		{c.Document, channels.File, ""},
	} {
		if f := m.file; f != nil {
			return []channels.Media{{Kind: m.kind, Ref: f.ID, Name: f.Name, MIME: cmp.Or(f.MIME, m.mime), Size: f.Size}}
		}
	}
	return nil
}

// describe puts into words what is neither text nor a file.
func (c *content) describe() string {
	switch {
	case c.Location != nil:
		where := fmt.Sprintf("[location %g, %g] %s %s", c.Location.Latitude, c.Location.Longitude, c.Venue.Title, c.Venue.Address)
		return strings.TrimSpace(where)
	case c.Contact != nil:
		return "[contact] " + c.Contact.Name + " " + c.Contact.Phone
	case c.Poll != nil:
		return "[poll] " + c.Poll.Question + list(c.Poll.Options)
	case c.Checklist != nil:
		return "[checklist] " + c.Checklist.Title + list(c.Checklist.Tasks)
	}
	return ""
}

func list(items []struct{ Text string }) string {
	var b strings.Builder
	for _, item := range items {
		b.WriteString("\n- " + item.Text)
	}
	return b.String()
}
