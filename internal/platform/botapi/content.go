package botapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/go-telegram/bot/models"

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
		FirstName string `json:"first_name"`
		LastName  string `json:"last_name"`
		Phone     string `json:"phone_number"`
	} `json:"contact"`
	Poll *struct {
		Question, Description string
		Options               []item
	} `json:"poll"`
	Checklist *struct {
		Title string
		Tasks []item
	} `json:"checklist"`
	Dice *struct {
		Emoji string
		Value int
	} `json:"dice"`
	Game    *struct{ Title, Description string } `json:"game"`
	Invoice *struct{ Title, Description string } `json:"invoice"`

	Preview struct{ URL string } `json:"link_preview_options"`
	Markup  keyboard             `json:"reply_markup"`

	// These say nothing that we can read, but are no service notices.
	Story     *struct{ Chat models.Chat } `json:"story"`
	PaidMedia any                         `json:"paid_media"`
	Widget    any                         `json:"widget"`
}

type file struct {
	ID    string `json:"file_id"`
	Name  string `json:"file_name"`
	MIME  string `json:"mime_type"`
	Size  int64  `json:"file_size"`
	Emoji string `json:"emoji"` // of a sticker
	Title string `json:"title"` // of a song
}

// An item is a poll's option or a checklist's task.
type item struct {
	Text  string `json:"text"`
	Votes int    `json:"voter_count"`
	Done  int64  `json:"completion_date"`
}

// A keyboard is the buttons under a message.
type keyboard struct {
	Rows [][]struct{ Text, URL string } `json:"inline_keyboard"`
}

// UnmarshalJSON takes what it can, as odd buttons must not cost the message.
func (k *keyboard) UnmarshalJSON(data []byte) error {
	type plain keyboard
	_ = json.Unmarshal(data, (*plain)(k))
	return nil
}

// hasContent tells what someone wrote from a service notice.
func (c *content) hasContent() bool {
	unreadable := c.Rich != nil || c.Story != nil || c.PaidMedia != nil || c.Widget != nil
	return c.Text != "" || c.Caption != "" || unreadable || c.media() != nil || c.describe() != ""
}

// media returns the attachment. A message has one at most: an animation comes
// as a document too, for old clients.
func (c *content) media() []channels.Media {
	if d := c.Dice; d != nil { // it looks like a sticker
		return []channels.Media{{Kind: channels.Sticker, Name: fmt.Sprint("rolled ", d.Value), Emoji: d.Emoji}}
	}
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
			return []channels.Media{{
				Kind: m.kind, Ref: f.ID, Name: cmp.Or(f.Name, f.Title), MIME: cmp.Or(f.MIME, m.mime), Size: f.Size, Emoji: f.Emoji,
			}}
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
		return "[contact] " + strings.TrimSpace(c.Contact.FirstName+" "+c.Contact.LastName) + " " + c.Contact.Phone
	case c.Poll != nil:
		return "[poll] " + strings.TrimSpace(c.Poll.Question+"\n"+c.Poll.Description) + list(c.Poll.Options)
	case c.Checklist != nil:
		return "[checklist] " + c.Checklist.Title + list(c.Checklist.Tasks)
	case c.Game != nil:
		return "[game] " + c.Game.Title + "\n" + c.Game.Description
	case c.Invoice != nil:
		return "[invoice] " + c.Invoice.Title + "\n" + c.Invoice.Description
	}
	return ""
}

func list(items []item) string {
	var b strings.Builder
	for _, item := range items {
		b.WriteString("\n- " + item.Text)
		if item.Votes > 0 {
			fmt.Fprintf(&b, " (votes: %d)", item.Votes)
		}
		if item.Done != 0 {
			b.WriteString(" (done)")
		}
	}
	return b.String()
}
