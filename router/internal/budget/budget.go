// Package budget bounds the history that goes with a turn.
package budget

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"gatebot/router"
	"gatebot/router/internal/failure"
)

// All sizes are in characters.
const (
	// history is some 12,000 tokens of English, and ten times what 50 ordinary messages take.
	history = 48_000
	// heading is about what a message's time and author take.
	heading = 50
	// shortest is the least that a message is cut to.
	shortest = 300
	// attempts is how often a turn is tried. The last has no history.
	attempts = 4
)

// Ask calls ask with as much of t's history as the budget allows, and again with
// a quarter as much each time that it is refused for length. The history's files
// have limits of their own, and go only the first time. The messages to be
// answered are never cut.
func Ask(t router.Turn, ask func(router.Turn) (string, error)) (string, error) {
	key, room := t.Key, history
	for attempt := 1; ; attempt++ {
		less, used := within(t, room)
		answer, err := ask(less)
		if !errors.Is(err, failure.ErrTooLong) || used == 0 {
			return answer, err
		}
		if room = used / 4; attempt+1 == attempts {
			room = 0
		}
		// An agent may remember its refusal under the key.
		t.Key = fmt.Sprint(key, "-", attempt+1)
		t.Seen, t.Unseen = withoutFiles(t.Seen), withoutFiles(t.Unseen)
		if t.ThreadStart != nil {
			t.ThreadStart = &withoutFiles([]router.Message{*t.ThreadStart})[0]
		}
	}
}

// within returns t with the newest history that fits in room, and its size.
func within(t router.Turn, room int) (router.Turn, int) {
	left := room
	t.Unseen = newest(t.Unseen, &left)
	if t.ThreadStart != nil {
		start := newest([]router.Message{*t.ThreadStart}, &left)
		if t.ThreadStart = nil; len(start) > 0 {
			t.ThreadStart = &start[0]
		}
	}
	t.Seen = newest(t.Seen, &left)
	return t, room - left
}

// newest takes messages from the end while there is room left. None gets more
// than half of it, so a long paste does not push out all that came before.
func newest(messages []router.Message, left *int) []router.Message {
	kept := slices.Clone(messages)
	for i := len(kept) - 1; i >= 0; i-- {
		if *left <= heading {
			return kept[i+1:]
		}
		share := min(*left-heading, max(*left/2, shortest))
		unused := share
		kept[i] = shorten(kept[i], &unused)
		*left -= heading + share - unused
	}
	return kept
}

func shorten(m router.Message, left *int) router.Message {
	m.Text = cut(m.Text, left)
	m.Transcript = cut(m.Transcript, left)
	m.WholeText = cut(m.WholeText, left)
	m.Embeds, m.Links = slices.Clone(m.Embeds), slices.Clone(m.Links)
	for i := range m.Embeds {
		m.Embeds[i] = cut(m.Embeds[i], left)
	}
	m.Links = slices.DeleteFunc(m.Links, func(l router.Link) bool { return cut(l.Text+l.URL, left) != l.Text+l.URL })
	if m.ReplyTo != nil {
		m.ReplyTo = new(shorten(*m.ReplyTo, left))
	}
	return m
}

// cut returns as much of text as there is room left for, and marks a cut.
func cut(text string, left *int) string {
	if n := utf8.RuneCountInString(text); n <= *left {
		*left -= n
		return text
	}
	text, *left = string([]rune(text)[:*left])+" […]", 0
	return text
}

func withoutFiles(messages []router.Message) []router.Message {
	messages = slices.Clone(messages)
	for i := range messages {
		media := slices.Clone(messages[i].Media)
		for j := range media {
			media[j].Data, media[j].Text = nil, ""
		}
		messages[i].Media = media
	}
	return messages
}
