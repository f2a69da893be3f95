package discordapi

import (
	"cmp"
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
	Content     string                                      `json:"content"`
	Flags       discordgo.MessageFlags                      `json:"flags"`
	Mentions    []user                                      `json:"mentions"`
	Attachments []attachment                                `json:"attachments"`
	Components  []component                                 `json:"components"`
	Stickers    []struct{ Name string }                     `json:"sticker_items"`
	Embeds      []struct{ Type, Title, Description string } `json:"embeds"`
	Poll        struct{ Question struct{ Text string } }    `json:"poll"`
}

type attachment struct {
	URL  string `json:"url"`
	Name string `json:"filename"`
	MIME string `json:"content_type"`
	Size int64  `json:"size"`
}

type component struct {
	Content    string      `json:"content"`
	Components []component `json:"components"`
}

// words is a body as a person sees it.
type words struct {
	text     string
	media    []channels.Media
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
	w.text = token.ReplaceAllStringFunc(b.text(), func(found string) string {
		part := token.FindStringSubmatch(found)
		switch {
		case part[1] == "#":
			p, _ := d.place(part[2])
			return "#" + cmp.Or(p.Name, "unknown")
		case part[1] != "":
			return "@" + d.tag(part[1] == "@&", part[2], b.Mentions, &w)
		case part[5] != "":
			seconds, _ := strconv.ParseInt(part[5], 10, 64)
			return time.Unix(seconds, 0).UTC().Format("2006-01-02 15:04 UTC")
		}
		return part[3] + part[4]
	})
	if IsGIF(w.text) {
		w.text, w.media = "", []channels.Media{{Kind: channels.GIF}}
	}
	for _, a := range b.Attachments {
		w.media = append(w.media, channels.Media{Kind: a.kind(b.Flags), Ref: a.URL, Name: a.Name, MIME: a.MIME, Size: a.Size})
	}
	for _, sticker := range b.Stickers {
		w.media = append(w.media, channels.Media{Kind: channels.Sticker, Name: sticker.Name})
	}
	return w
}

// text falls back on what a poll, or a program's cards and components, say.
func (b body) text() string {
	if b.Content != "" {
		return b.Content
	}
	text := joinLines(b.Poll.Question.Text, componentText(b.Components))
	for _, embed := range b.Embeds {
		if embed.Type == "rich" {
			text = joinLines(text, embed.Title, embed.Description)
		}
	}
	return text
}

func componentText(components []component) string {
	var text string
	for _, c := range components {
		text = joinLines(text, c.Content, componentText(c.Components))
	}
	return text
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
