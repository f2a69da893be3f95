package discordapi

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"gatebot/channels"
)

// A body is what a message shows. A forward carries one too.
type body struct {
	Content     string                  `json:"content"`
	Flags       discordgo.MessageFlags  `json:"flags"`
	Mentions    []user                  `json:"mentions"`
	Attachments []attachment            `json:"attachments"`
	Components  []component             `json:"components"`
	Stickers    []struct{ Name string } `json:"sticker_items"`
	Embeds      []embed                 `json:"embeds"`
	Poll        *poll                   `json:"poll"`
}

type attachment struct {
	URL  string `json:"url"`
	Name string `json:"filename"`
	MIME string `json:"content_type"`
	Size int64  `json:"size"`
}

// words is a body as a person sees it.
type words struct {
	text     string
	media    []channels.Media
	links    []channels.Link
	embeds   []string
	tagged   bool
	mentions []string
}

var (
	// token finds tags of users, roles and channels, then emoji and command
	// links, then times.
	token       = regexp.MustCompile(`<(@[!&]?|#)(\d+)>|<(?:a?(:\w+:)|(/[^:<>]+):)\d+>|<t:(-?\d+)(?::\w)?>`)
	gifLink     = regexp.MustCompile(`^https://(tenor\.com/(\S+/)?view|giphy\.com/gifs|klipy\.com/gifs)/\S+$`)
	commandWord = regexp.MustCompile(`^/(\pL[\pL\d_-]*)(?:@(\S+))?(?:\s+|$)`)
)

// IsGIF reports whether text is what the GIF picker sends. The app shows only the picture.
func IsGIF(text string) bool { return gifLink.MatchString(text) }

func (d *directory) read(b body) words {
	var w words
	text, embeds := b.Content, b.embedTexts()
	if text == "" {
		// A poll, or a program's embeds, are then all that the message says.
		text, embeds = joinLines(embeds...), nil
	}
	w.text, w.links = d.expand(text, b.Mentions, &w), buttonLinks(b.Components)
	if IsGIF(w.text) {
		return words{media: []channels.Media{{Kind: channels.GIF, Name: path.Base(w.text)}}}
	}
	for _, shown := range embeds {
		w.embeds = append(w.embeds, d.expand(shown, b.Mentions, new(words))) // a tag there pings nobody
	}
	for _, a := range b.Attachments {
		w.media = append(w.media, channels.Media{Kind: a.kind(b.Flags), Ref: a.URL, Name: a.Name, MIME: a.MIME, Size: a.Size})
	}
	for _, e := range b.Embeds {
		if e.Image.Copy != "" && !e.previews(b.Content) {
			w.media = append(w.media, channels.Media{Kind: channels.Photo, Ref: e.Image.Copy, MIME: e.Image.MIME})
		}
	}
	for _, sticker := range b.Stickers {
		w.media = append(w.media, channels.Media{Kind: channels.Sticker, Name: sticker.Name})
	}
	return w
}

// expand returns text with its tokens as the app shows them, and notes its tags in w.
func (d *directory) expand(text string, mentioned []user, w *words) string {
	return token.ReplaceAllStringFunc(text, func(found string) string {
		part := token.FindStringSubmatch(found)
		switch {
		case part[1] == "#":
			p, _ := d.place(part[2])
			return "#" + cmp.Or(p.Name, "unknown")
		case part[1] != "":
			return "@" + d.tag(part[1] == "@&", part[2], mentioned, w)
		case part[5] != "":
			seconds, _ := strconv.ParseInt(part[5], 10, 64)
			return time.Unix(seconds, 0).UTC().Format("2006-01-02 15:04 UTC")
		}
		return part[3] + part[4]
	})
}

func joinLines(lines ...string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// tag notes a tag in w and returns the name to show for it. Tags are read from
// the text, because the list of mentions also holds a reply's ping.
func (d *directory) tag(isRole bool, id string, mentioned []user, w *words) string {
	self, _ := d.identity()
	var name string
	if isRole {
		// Autocomplete offers a bot's managed role under the bot's own name.
		r := d.role(id)
		id, name = r.Tags.BotID, r.Name
	} else if i := slices.IndexFunc(mentioned, func(u user) bool { return u.ID == id }); i >= 0 {
		name = mentioned[i].name()
	}
	if id == self.ID {
		w.tagged = true
		return self.Username
	}
	name = cmp.Or(name, "unknown")
	if name == "@everyone" {
		return "everyone"
	}
	if !slices.Contains(w.mentions, name) {
		w.mentions = append(w.mentions, name)
	}
	return name
}

func (d *directory) command(text string) *channels.Command {
	part := commandWord.FindStringSubmatch(text)
	if part == nil {
		return nil
	}
	self, _ := d.identity()
	return &channels.Command{
		Name:    strings.ToLower(part[1]),
		Args:    strings.TrimSpace(text[len(part[0]):]),
		Foreign: part[2] != "" && !strings.EqualFold(part[2], self.Username),
	}
}

func (a attachment) kind(flags discordgo.MessageFlags) channels.MediaKind {
	switch {
	case flags&discordgo.MessageFlagsIsVoiceMessage != 0:
		return channels.Voice
	case a.MIME == "image/gif":
		return channels.GIF
	case strings.HasPrefix(a.MIME, "image/"):
		return channels.Photo
	case strings.HasPrefix(a.MIME, "video/"):
		return channels.Video
	}
	return channels.File
}
