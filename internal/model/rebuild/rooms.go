package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gatebot/gate"
)

// rooms are the sets of real conversations.
var rooms = []string{"irc_ubuntu", "gitter_casual_en", "gitter_ru"}

// A line is one message of a transcript.
type line struct {
	Chat   string     `json:"chat"`
	ID     string     `json:"id"`
	Time   time.Time  `json:"time"`
	Sender string     `json:"sender"`
	Role   string     `json:"role,omitempty"`
	Text   string     `json:"text"`
	Label  gate.Label `json:"label,omitempty"`
}

type conversation struct {
	ID       string
	Messages []struct {
		ID                 int
		Time, Sender, Text string
		IsBot              bool `json:"is_bot"`
	}
}

// roomLabels lists a conversation's message ids by label. The rest are not_for_bot.
type roomLabels struct {
	Conversation string
	QuickFact    []string `json:"quick_fact"`
	AgentTeam    []string `json:"agent_team"`
	Unsure       []string
}

// readRoom returns one set's labelled conversations as transcripts: those to
// train on, and the fifth that is kept back for testing.
func readRoom(name string) (train, test []line, err error) {
	conversations, err := readLines[conversation](filepath.Join(*public, "conversations", name+".jsonl"))
	if err != nil {
		return nil, nil, err
	}
	lists, err := readLines[roomLabels](filepath.Join(*own, "labels", name+".jsonl"))
	if err != nil {
		return nil, nil, err
	}
	labels := map[string]map[string]gate.Label{}
	for _, l := range lists {
		labels[l.Conversation] = l.byID()
	}
	for _, c := range conversations {
		switch byID, ok := labels[c.ID]; {
		case !ok:
		case crc32.ChecksumIEEE([]byte(c.ID))%5 == 0:
			test = append(test, c.lines(name, byID)...)
		default:
			train = append(train, c.lines(name, byID)...)
		}
	}
	return train, test, nil
}

func writeHeldOut(path string) error {
	var all []line
	for _, room := range rooms {
		_, test, err := readRoom(room)
		if err != nil {
			return err
		}
		all = append(all, test...)
	}
	return os.WriteFile(path, encodeLines(all), 0o644)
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

func (c conversation) lines(room string, labels map[string]gate.Label) []line {
	var lines []line
	var last line
	for _, m := range c.Messages {
		l := line{Chat: room + "-" + strings.ReplaceAll(c.ID, "/", "-"), ID: strconv.Itoa(m.ID), Time: parseTime(m.Time, last.Time), Sender: m.Sender, Text: m.Text}
		if l.Sender == last.Sender && l.Text == last.Text {
			continue // some archives hold every message twice
		}
		var listed bool
		if l.Label, listed = labels[l.ID]; !listed {
			l.Label = gate.NotForBot
		}
		if m.IsBot {
			l.Role, l.Label = "bot", ""
		}
		lines, last = append(lines, l), l
	}
	return lines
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
