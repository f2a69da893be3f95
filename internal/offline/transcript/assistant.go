package transcript

import (
	"regexp"
	"slices"
	"strings"

	"gatebot/channels"
)

// Assistant says who the assistant is, which files mostly leave unsaid.
type Assistant struct {
	// Names are what people call it. In an export they also pick out its messages.
	Names []string
	// Handle is its username.
	Handle string
	// ID is its account's id, for an export in which names are not enough.
	ID string
}

// Called reports whether name is the assistant's handle or one of its names.
func (a Assistant) Called(name string) bool {
	name = strings.TrimPrefix(name, "@")
	same := func(own string) bool { return strings.EqualFold(strings.TrimPrefix(own, "@"), name) }
	return name != "" && (same(a.Handle) || slices.ContainsFunc(a.Names, same))
}

// is reports whether s is the assistant's account.
func (a Assistant) is(s channels.Sender) bool {
	if a.ID != "" {
		return strings.EqualFold(strings.TrimPrefix(a.ID, "user"), s.ID) // Telegram's exports write "user123"
	}
	return a.Called(s.Name) || a.Called(s.Handle)
}

var (
	commandPattern = regexp.MustCompile(`^/(\w{1,32})(?:@(\w+))?(?:\s+|$)`)
	// A tag follows no letter, as in an e-mail address, and no slash, as in a URL.
	tagPattern  = regexp.MustCompile(`(?:^|[^\pL\pN_/@])@([\pL\pN_]+(?:[.-][\pL\pN_]+)*)`)
	codePattern = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
)

// command returns the slash command that opens text, or nil.
func (a Assistant) command(text string) *channels.Command {
	if !strings.HasPrefix(text, "/") {
		return nil
	}
	m := commandPattern.FindStringSubmatch(text)
	if m == nil {
		return nil
	}
	return &channels.Command{
		Name:    strings.ToLower(m[1]),
		Args:    strings.TrimSpace(text[len(m[0]):]),
		Foreign: m[2] != "" && !a.Called(m[2]),
	}
}

// tags reports whether text tags the assistant, and whom else it tags.
func (a Assistant) tags(text string) (tagged bool, others []string) {
	if !strings.Contains(text, "@") {
		return false, nil
	}
	for _, m := range tagPattern.FindAllStringSubmatch(codePattern.ReplaceAllString(text, " "), -1) {
		name := m[1]
		// A Telegram username ends at a dot or a dash: "@jarvis_bot.what now?"
		stem, _, _ := strings.Cut(strings.ReplaceAll(name, "-", "."), ".")
		switch {
		case a.Called(name), strings.EqualFold(stem, strings.TrimPrefix(a.Handle, "@")):
			tagged = true
		case !slices.Contains([]string{"everyone", "here", "all"}, strings.ToLower(name)):
			others = append(others, name)
		}
	}
	return tagged, others
}

// Typed returns the message that typing text into a chat would make.
func (a Assistant) Typed(text string) channels.Message {
	m := channels.Message{Text: text, Command: a.command(text)}
	m.Tagged, m.Mentions = a.tags(text)
	return m
}
