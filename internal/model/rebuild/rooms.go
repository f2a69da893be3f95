package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gatebot/gate"
)

// A room is a set of real conversations that the project has labels for.
type room struct {
	name, language string
	load           func(name string) ([]conversation, error)
	// isTest says which conversations are never trained on.
	isTest func(id string) bool
}

var rooms = []room{
	{"irc_ubuntu", "en", loadConversations, isFifth},
	{"gitter_casual_en", "en", loadConversations, isFifth},
	{"gitter_ru", "ru", loadConversations, isFifth},
	{"gitter_cities", "en", loadTranscript, regexp.MustCompile(`-(Seattle|Toronto|Boston|London|Sydney|Chicago)-`).MatchString},
}

func isFifth(id string) bool { return crc32.ChecksumIEEE([]byte(id))%5 == 0 }

// A line is one message of a transcript.
type line struct {
	Chat   string     `json:"chat"`
	ID     string     `json:"id"`
	Time   time.Time  `json:"time"`
	Sender string     `json:"sender"`
	Role   string     `json:"role,omitempty"`
	Text   string     `json:"text"`
	Label  gate.Label `json:"label,omitempty"`
	Lang   string     `json:"lang,omitempty"`
}

type conversation struct {
	id    string
	lines []line
}

// roomLabels lists a conversation's message ids by label. The rest are not_for_bot.
type roomLabels struct {
	Conversation string
	QuickFact    []string `json:"quick_fact"`
	AgentTeam    []string `json:"agent_team"`
	Unsure       []string
}

// read returns the labelled conversations as transcripts: those to train on,
// and those that are kept back for testing.
func (r room) read() (train, test []line, err error) {
	conversations, err := r.load(r.name)
	if err != nil {
		return nil, nil, err
	}
	lists, err := readLines[roomLabels](filepath.Join(*own, "labels", r.name+".jsonl"))
	if err != nil {
		return nil, nil, err
	}
	labels := map[string]map[string]gate.Label{}
	for _, l := range lists {
		labels[l.Conversation] = l.byID()
	}
	for _, c := range conversations {
		switch byID, ok := labels[c.id]; {
		case !ok:
		case r.isTest(c.id):
			test = append(test, labelled(c.lines, byID)...)
		default:
			train = append(train, labelled(c.lines, byID)...)
		}
	}
	return train, test, nil
}

func (l roomLabels) byID() map[string]gate.Label {
	byID := map[string]gate.Label{}
	for label, ids := range map[gate.Label][]string{gate.QuickFact: l.QuickFact, gate.AgentTeam: l.AgentTeam, "": l.Unsure} {
		for _, id := range ids {
			byID[id] = label
		}
	}
	return byID
}

func labelled(lines []line, labels map[string]gate.Label) []line {
	// Some archives hold every message twice.
	lines = slices.CompactFunc(lines, func(a, b line) bool { return a.Sender == b.Sender && a.Text == b.Text })
	for i := range lines {
		l := &lines[i]
		switch label, listed := labels[l.ID]; {
		case l.Role != "":
		case listed:
			l.Label = label
		default:
			l.Label = gate.NotForBot
		}
	}
	return lines
}

// loadConversations reads a file that has a whole conversation on each line.
func loadConversations(name string) ([]conversation, error) {
	logs, err := readLines[struct {
		ID       string
		Messages []struct {
			ID                 int
			Time, Sender, Text string
			IsBot              bool `json:"is_bot"`
		}
	}](filepath.Join(*public, "conversations", name+".jsonl"))
	var all []conversation
	for _, log := range logs {
		c := conversation{id: log.ID}
		var at time.Time
		for _, m := range log.Messages {
			at = parseTime(m.Time, at)
			l := line{Chat: name + "-" + strings.ReplaceAll(c.id, "/", "-"), ID: strconv.Itoa(m.ID), Time: at, Sender: m.Sender, Text: m.Text}
			if m.IsBot {
				l.Role = "bot"
			}
			c.lines = append(c.lines, l)
		}
		all = append(all, c)
	}
	return all, err
}

func loadTranscript(name string) ([]conversation, error) {
	lines, err := readLines[line](filepath.Join(*public, "talk", name+".jsonl"))
	var all []conversation
	for _, l := range lines {
		if len(all) == 0 || all[len(all)-1].id != l.Chat {
			all = append(all, conversation{id: l.Chat})
		}
		c := &all[len(all)-1]
		c.lines = append(c.lines, l)
	}
	return all, err
}

// parseTime also takes the IRC logs' times, which have no date and may be on a 12-hour clock.
func parseTime(text string, previous time.Time) time.Time {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t
	}
	t, _ := time.Parse(time.DateTime, "2016-01-01 "+text+":00")
	for t.Before(previous) {
		t = t.Add(12 * time.Hour)
	}
	return t
}

var anonymous = regexp.MustCompile(`\buser\d+`)

// nickname replaces the sets' userN handles, so that their shape teaches nothing.
func nickname(text string) string {
	return anonymous.ReplaceAllStringFunc(text, func(handle string) string {
		h := crc32.ChecksumIEEE([]byte(handle))
		var nick []byte
		for n := h; len(nick) < 6; n /= 70 {
			nick = append(nick, "bdfgklmnprstvz"[n%14], "aeiou"[n/14%5])
		}
		return string(nick) + []string{"", "", "_", "84"}[h>>30]
	})
}

func readLines[T any](path string) ([]T, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var all []T
	for text := range bytes.Lines(data) {
		var v T
		if err := json.Unmarshal(text, &v); err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", path, len(all)+1, err)
		}
		all = append(all, v)
	}
	return all, nil
}

func encodeLines[T any](lines []T) []byte {
	var b bytes.Buffer
	for _, l := range lines {
		_ = json.NewEncoder(&b).Encode(l) // a line always encodes
	}
	return b.Bytes()
}
