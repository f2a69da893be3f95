package discordapi

import (
	"regexp"
	"slices"

	"gatebot/channels"
)

// pluralKit is the id of an application whose webhooks carry only people's words.
const pluralKit = "466378653216014359"

// programName finds the names that feeds and AIs give their webhooks, and the
// two that Discord gives new ones.
var programName = regexp.MustCompile(`(?i:(^|\PL)(bot|бот|assistant|webhook|captain hook|alerts?|notifications?|rss|` +
	`github|gitlab|gitea|jenkins|grafana|alertmanager|sentry|zapier|ifttt)|gpt)(\PL|$)|\p{Ll}(Bot|AI)\b|\b(AI|CI)\b`)

func (d *directory) sender(m *message) channels.Sender {
	self, application := d.identity()
	author := m.Author
	author.Member = m.Member
	s := channels.Sender{ID: author.ID, Name: author.name(), Handle: author.Username}
	switch {
	case author.ID == "":
	case author.ID == self.ID, m.Webhook != "" && m.Application == application:
		// An assistant may speak through a webhook of its own, under any name.
		s.ID, s.Role = self.ID, channels.Assistant
	case m.Webhook != "" && m.Webhook != m.Application:
		// Bridges relay many people through one webhook. The webhook that has an
		// application's id is instead that bot, answering a slash command.
		s.ID, s.Handle = m.Webhook+":"+author.Username, ""
		if s.Relayed = !m.fromProgram(); !s.Relayed {
			s.Role = channels.Bot
		}
	case author.Bot:
		s.Role = channels.Bot
	}
	return s
}

// fromProgram reports whether a webhook's message shows that no person wrote
// it. Discord marks all of them as bots', so in doubt it is a person's.
func (m *message) fromProgram() bool {
	if m.Application == pluralKit {
		return false
	}
	// People cannot make embeds, though a relay makes one to show a reply's target.
	madeEmbed := slices.ContainsFunc(m.Embeds, func(e embed) bool { return !e.previews(m.Content) && !e.quotesMessage() })
	return madeEmbed || len(m.Components) > 0 || m.crosspost() || programName.MatchString(m.Author.Username)
}
