package main

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/store"
)

// pantry is a chat whose habit no shipped model knows: the assistant keeps the
// stock list, and is told whenever something has been used up.
func pantry(each func(text string, label gate.Label)) {
	for thing := range strings.FieldsSeq("rice milk soap tea flour salt oil eggs jam butter coffee sugar pasta honey beans") {
		each("we used up the "+thing, gate.QuickFact)
		each("that "+thing+" was lovely", gate.NotForBot)
		each("did you like the "+thing, gate.NotForBot)
	}
}

func pantrySheet(d *desk) string {
	sheet := "text,label\n"
	pantry(func(text string, label gate.Label) {
		sheet += text + map[bool]string{true: ",no\n", false: ",yes\n"}[label == gate.NotForBot]
	})
	return d.save("pantry.csv", sheet)
}

func TestTrainLearnsAHabit(t *testing.T) {
	d := newDesk(t, "")
	d.matches(d.run("try", "we used up the vinegar"), `drop`)
	d.matches(d.run("train", pantrySheet(d), "--id", "home"), `(?s)^45 labelled.*\nbuiltin .*\ntrained .*model = "trained/home"\n$`)

	path := filepath.Join(d.dir, "trained", "home.model")
	for _, name := range []string{"trained/home", "trained/" + path} {
		d.matches(d.run("try", "--model", name, "we used up the vinegar"), `needs-reply`)
		d.matches(d.run("try", "--model", name, "what is the capital of Peru?"), `needs-reply`)
		d.matches(d.run("try", "--model", name, "see you at five"), `no-reply-needed`)
	}

	// Starting from the trained model would grade it on labels that it has seen.
	first := d.run("train", pantrySheet(d), "--json")
	d.matches(first, `^{"base":"builtin","labelled":45,"before":{"heard":.*"kept":true,"model":"trained/mine"`)
	if again := d.run("train", pantrySheet(d), "--json", "--model", "trained/home"); again != first {
		t.Errorf("training again gave\n%s\nwant\n%s", again, first)
	}
}

func TestTrainFromTheStore(t *testing.T) {
	d := newDesk(t, "")
	db, err := store.Open(t.Context(), d.dir, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var seq int64
	pantry(func(text string, label gate.Label) {
		seq++
		m := channels.Message{
			Chat: channels.Chat{Platform: "telegram", ID: "-5"}, ID: fmt.Sprint(seq), Time: time.Now(),
			Sender: channels.Sender{ID: fmt.Sprint(seq % 2)}, Text: text,
		}
		db.Append(&store.Record{
			Seq: seq, Platform: "telegram", Conversation: m.Chat.Key(), Arrived: m.Time,
			Event: channels.Event{Key: m.ID, Message: &m}, Verdict: gate.Verdict{Action: gate.Drop, Reason: gate.ReasonNoReplyNeeded},
		})
		if err := db.SetLabel(t.Context(), seq, label, ""); err != nil {
			t.Fatal(err)
		}
	})
	d.matches(d.run("train"), `(?s)^45 labelled.*model = "trained/mine"`)
}

func TestTrainKeepsNothingThatIsNoBetter(t *testing.T) {
	d := newDesk(t, "")
	sheet := "text,label\n"
	for country := range strings.FieldsSeq("Peru Chad Mali Laos Fiji Cuba") {
		sheet += "what is the capital of " + country + "?,yes\nhaha nice,no\n"
	}
	d.matches(d.run("train", d.save("easy.csv", sheet)), "nothing was saved")
	if _, err := os.Stat(filepath.Join(d.dir, "trained")); err == nil {
		t.Error("a model was saved")
	}
}

func TestTrainNamesItsFaults(t *testing.T) {
	d := newDesk(t, "")
	few := d.save("few.csv", "text,label\nhow far is the moon,yes\nlol,no\n")
	for _, c := range []struct {
		args []string
		code int
		want string
	}{
		{[]string{few}, 1, "too few labels.* has 1 and 1"},
		{[]string{d.save("none.csv", "text\nhello\n")}, 1, "no message has a label"},
		{[]string{few, "--id", "../x"}, 2, "--id is"},
		{[]string{few, "--model", "typesafe/jev-latest"}, 2, "cannot be trained"},
		{[]string{few, "--model", "trained/gone"}, 2, "--model builtin"},
	} {
		_, stderr, code := d.attempt(append([]string{"train"}, c.args...)...)
		if d.matches(stderr, c.want); code != c.code {
			t.Errorf("%v exited with %d, want %d", c.args, code, c.code)
		}
	}
}

func TestAMissingOrDamagedTrainedModelFailsOpen(t *testing.T) {
	d := newDesk(t, "")
	for name, want := range map[string]string{
		"trained/gone": "make it with `gatebot train`",
		"trained/" + d.save("cut.model", "gatebot model\n"): "damaged",
	} {
		stdout, stderr, _ := d.attempt("try", "--json", "--model", name, "lol")
		d.matches(stdout, `"action":"forward","reason":"unavailable"`)
		d.matches(stderr, want)
	}
}
