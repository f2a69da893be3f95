package transcript

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"gatebot/channels"
	"gatebot/internal/platform/discordapi"
)

type discordChat struct {
	guild   struct{ ID scalar }
	channel struct {
		ID, CategoryID scalar
		Type, Name     scalar
	}
}

func (c discordChat) chat() channels.Chat {
	chat := channels.Chat{Platform: "discord", Guild: string(c.guild.ID), ID: string(c.channel.ID), Title: string(c.channel.Name)}
	switch kind := string(c.channel.Type); {
	case strings.HasPrefix(kind, "Direct"):
		chat.Guild, chat.Private = "", kind == "DirectTextChat"
	case strings.HasSuffix(kind, "Thread") && c.channel.CategoryID != "":
		chat.ID, chat.Topic = string(c.channel.CategoryID), chat.ID
	}
	return chat
}

type discordMessage struct {
	discordBody
	ID, Type         scalar
	Timestamp        string
	Author           discordUser
	Mentions         []discordUser
	Reference        struct{ MessageID scalar }
	ForwardedMessage *discordBody
	Interaction      *struct {
		ID   scalar
		User discordUser
	}
}

type discordBody struct {
	Content     string
	Attachments []struct{ FileName string }
	Stickers    []struct{}
	Embeds      []struct {
		Title, Description string
		Fields             []struct{ Name, Value string }
	}
}

type discordUser struct {
	ID             scalar
	Name, Nickname string
	IsBot          bool
}

func (u discordUser) sender(who Assistant) channels.Sender {
	s := channels.Sender{ID: string(u.ID), Name: cmp.Or(u.Nickname, u.Name), Handle: u.Name}
	switch {
	case who.is(s) && (u.IsBot || who.ID != ""):
		s.Role = channels.Assistant
	case u.IsBot:
		s.Role = channels.Bot
	}
	return s
}

// discordKinds are the messages that someone wrote. The rest are notices, with
// made-up text. 20 and 23 are a bot's answers to commands.
var discordKinds = []scalar{"Default", "Reply", "0", "19", "20", "23"}

func (e *export) discordMessages(chat channels.Chat) error {
	return e.list(func() error {
		var d discordMessage
		if err := e.decode(&d); err != nil {
			return err
		}
		if !slices.Contains(discordKinds, d.Type) {
			return nil
		}
		m, err := e.discordMessage(chat, &d)
		if err != nil {
			return atLine(e.line(), err)
		}
		e.quotes.add(m)
		return e.out(Record{Message: m})
	})
}

func (e *export) discordMessage(chat channels.Chat, d *discordMessage) (m channels.Message, err error) {
	m = channels.Message{Chat: chat, ID: string(d.ID), Sender: d.Author.sender(e.who), Text: d.text(), Media: d.media()}
	if discordapi.IsGIF(m.Text) {
		m.Text, m.Media = "", append(m.Media, channels.Media{Kind: channels.GIF})
	}
	switch id := string(d.Reference.MessageID); {
	case id != "" && (d.Type == "Reply" || d.Type == "19"):
		m.ReplyTo = e.quotes.find(chat, id).quote
	case d.Interaction != nil:
		m.ReplyTo = &channels.Quote{ID: string(d.Interaction.ID), Sender: d.Interaction.User.sender(e.who)}
	}
	m.Command = e.who.command(m.Text)
	e.discordTags(&m, d)
	if f := d.ForwardedMessage; f != nil {
		m.Forwarded = true
		m.Text, m.Media = strings.TrimSpace(m.Text+"\n"+unixLines(f.Content)), append(m.Media, f.media()...)
	}
	if m.Sender.Role != channels.Person { // a person's embeds are previews of links
		m.Text = strings.TrimSpace(m.Text + "\n" + d.embedded())
	}
	m.Time, err = parseTime("timestamp", d.Timestamp)
	return m, err
}

// discordTags sorts the listed mentions into typed tags and a reply's ping.
func (e *export) discordTags(m *channels.Message, d *discordMessage) {
	// The assistant's role has its name, and roles are not listed.
	byRole, _ := e.who.tags(m.Text)
	for _, user := range d.Mentions {
		s := user.sender(e.who)
		if e.who.Called(s.Name) {
			byRole = false
		}
		typed := strings.Contains(m.Text, "@"+s.Name) || strings.Contains(m.Text, "@"+s.Handle)
		switch q := m.ReplyTo; {
		case !typed && q != nil && q.Sender.ID == s.ID:
		case !typed && q != nil && q.Sender.ID == "": // the ping names the author of a message outside the file
			m.ReplyTo = &channels.Quote{ID: q.ID, Sender: s}
		case s.Role == channels.Assistant:
			m.Tagged = true
		default:
			m.Mentions = append(m.Mentions, s.Name)
		}
	}
	m.Tagged = m.Tagged || byRole
	if strings.Contains(d.Content, "<@&") {
		m.Mentions = append(m.Mentions, "role")
	}
}

var discordMarkup = regexp.MustCompile(`<(@!?|@&|#|a?(:\w+:))(\d+)>`)

// text gives an export made with Markdown off the look of one made with it on.
func (d *discordMessage) text() string {
	return discordMarkup.ReplaceAllStringFunc(unixLines(d.Content), func(markup string) string {
		switch m := discordMarkup.FindStringSubmatch(markup); {
		case m[2] != "":
			return m[2]
		case m[1] == "#":
			return "#channel"
		case m[1] == "@&":
			return "@role"
		default:
			for _, u := range d.Mentions {
				if string(u.ID) == m[3] {
					return "@" + cmp.Or(u.Nickname, u.Name)
				}
			}
			return "@someone"
		}
	})
}

func (b *discordBody) embedded() string {
	var parts []string
	for _, e := range b.Embeds {
		parts = append(parts, e.Title, e.Description)
		for _, f := range e.Fields {
			parts = append(parts, f.Name, f.Value)
		}
	}
	return unixLines(strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "\n"))
}

func (b *discordBody) media() []channels.Media {
	var media []channels.Media
	for _, a := range b.Attachments {
		media = append(media, channels.Media{Kind: attachmentKind(a.FileName)})
	}
	for range b.Stickers {
		media = append(media, channels.Media{Kind: channels.Sticker})
	}
	return media
}

// attachmentKind goes by the name, as the export has no content types.
func attachmentKind(name string) channels.MediaKind {
	switch strings.ToLower(path.Ext(name)) {
	case ".png", ".jpg", ".jpeg", ".webp", ".avif", ".heic":
		return channels.Photo
	case ".gif":
		return channels.GIF
	case ".mp4", ".mov", ".webm", ".mkv":
		return channels.Video
	}
	if name == "voice-message.ogg" {
		return channels.Voice
	}
	return channels.File
}
