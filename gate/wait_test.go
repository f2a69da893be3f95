package gate_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

// isPickedUp plays one line of testdata/waits.txt.
func isPickedUp(line string) bool {
	c, texts := newChat(), strings.Split(line, " | ")
	asker := lera
	if strings.ContainsAny(texts[0], "аеиоу") {
		asker.Name = "Лера"
	}
	people := map[string]channels.Sender{"A": asker, "B": boris, "C": {ID: "5", Name: "Chris"}, "D": {ID: "6", Name: "Dana"}}
	question := c.say(asker, texts[0])
	question.Verdict = gate.Verdict{Action: gate.Forward, Reason: gate.ReasonNeedsReply, HeldUntil: c.Arrived.Add(time.Minute)}
	for i, text := range texts[1:] {
		from := people["BCD"[i:i+1]]
		if letter, rest, _ := strings.Cut(text, ": "); people[letter].ID != "" {
			from, text = people[letter], rest
		}
		var options []option
		if rest, ok := strings.CutPrefix(text, "^ "); ok {
			text, options = rest, []option{replyTo(question)}
		} else if rest, ok := strings.CutPrefix(text, "@ "); ok {
			text, options = "@"+asker.Name+" "+rest, []option{func(m *channels.Message) { m.Mentions = []string{asker.Name} }}
		}
		later := c.after(10*time.Second).say(from, text, options...)
		if c.History.Review(question, later).Reason == gate.ReasonPickedUp {
			return true
		}
	}
	return false
}

func TestWhichChatsPickUpAHeldQuestion(t *testing.T) {
	file, err := os.ReadFile("testdata/waits.txt")
	if err != nil {
		t.Fatal(err)
	}
	var want bool
	for line := range strings.Lines(string(file)) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			want = line == "[PickedUp]"
		case isPickedUp(line) != want:
			t.Errorf("%q: picked up is %v, want %v", line, !want, want)
		}
	}
}
