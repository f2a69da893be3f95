package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/offline/replay"
	"gatebot/internal/owner/explain"
)

// A replayTable writes a replay for people to read. Its columns are of fixed
// width, so that each row can go out as soon as it is judged.
type replayTable struct {
	w     io.Writer
	width int
	// heading names the chat and the day of the last row.
	heading string

	messages, passed, direct, unavailable, own int
}

const (
	rowFormat   = "%-5s  %-7s  %-15s  %5s  %-11s  %s  %s\n"
	senderWidth = 10
	// rowWidth is all of a row but its text.
	rowWidth = 65
)

func (t *replayTable) write(step replay.Step) error {
	m, v := step.Message, step.Verdict
	if t.messages+t.own == 0 {
		fmt.Fprintf(t.w, rowFormat, "UTC", "ACTION", "REASON", "REPLY", "KIND", padded("FROM", senderWidth), "MESSAGE")
	}
	t.count(step)

	heading, clock := strings.TrimSpace(m.Chat.Title+"  "+m.Chat.Key()), ""
	if !m.Time.IsZero() {
		heading, clock = heading+"  "+m.Time.UTC().Format(time.DateOnly), m.Time.UTC().Format("15:04")
	}
	if heading != t.heading {
		t.heading = heading
		fmt.Fprintf(t.w, "\n# %s\n", explain.OneLine(heading, t.width))
	}
	var chance string
	var kind gate.Label
	if v.Scores != nil {
		chance = fmt.Sprintf("%.0f%%", 100*v.Scores.Reply)
	}
	if v.Passed() {
		kind = v.Label()
	}
	_, err := fmt.Fprintf(t.w, rowFormat, clock, v.Action, v.Reason, chance, kind,
		padded(m.Sender.Name, senderWidth), explain.OneLine(shown(m), max(t.width-rowWidth, 40)))
	return err
}

func (t *replayTable) count(step replay.Step) {
	if step.Own() {
		t.own++
		return
	}
	t.messages++
	if step.Verdict.Passed() {
		t.passed++
	}
	switch step.Verdict.Reason {
	case gate.ReasonDirect:
		t.direct++
	case gate.ReasonUnavailable:
		t.unavailable++
	}
}

func (t *replayTable) finish() error {
	if t.messages == 0 {
		_, err := fmt.Fprintln(t.w, "There are no messages to judge.")
		return err
	}
	summary := fmt.Sprintf("\nPassed %d of %d, and dropped %d. Tags, names and replies alone would pass %d.\n",
		t.passed, t.messages, t.messages-t.passed, t.direct)
	if t.unavailable > 0 {
		summary += fmt.Sprintf("%d passed only because the model gave no decision.\n", t.unavailable)
	}
	if t.own == 0 {
		summary += "No message is the assistant's. If it is in this chat, say who it is with --name or --assistant-id.\n"
	}
	_, err := io.WriteString(t.w, summary)
	return err
}

// shown is the message's words, after the kind of any attachment.
func shown(m channels.Message) string {
	if len(m.Media) == 0 {
		return m.Words()
	}
	return "[" + string(m.Media[0].Kind) + "] " + m.Words()
}

func padded(text string, width int) string {
	text = explain.OneLine(text, width)
	return text + strings.Repeat(" ", max(width-uniseg.StringWidth(text), 0))
}

func terminalWidth(w io.Writer) int {
	var width int
	if f, ok := w.(*os.File); ok {
		width, _, _ = term.GetSize(int(f.Fd()))
	}
	return cmp.Or(max(width, 0), 160)
}
