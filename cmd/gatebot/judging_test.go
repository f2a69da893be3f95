package main

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/store"
)

const exampleChat = "../../examples/family.jsonl"

// A desk is a folder with a config, from which commands are run.
type desk struct {
	testing.TB
	dir   string
	stdin string
}

func newDesk(t testing.TB, config string) *desk {
	d := &desk{TB: t, dir: t.TempDir()}
	d.save("config.toml", fmt.Sprintf("data_dir = %q\n[assistant]\nnames = ['Jarvis', 'Джарвис']\n%s", d.dir, config))
	return d
}

func (d *desk) save(name, text string) string {
	path := filepath.Join(d.dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		d.Fatal(err)
	}
	return path
}

func (d *desk) args(args ...string) []string {
	return append(args, "--config", filepath.Join(d.dir, "config.toml"))
}

func (d *desk) attempt(args ...string) (stdout, stderr string, code int) {
	var out, errs strings.Builder
	code = execute(d.Context(), d.args(args...), strings.NewReader(d.stdin), &out, &errs)
	return out.String(), errs.String(), code
}

func (d *desk) run(args ...string) string {
	d.Helper()
	stdout, stderr, code := d.attempt(args...)
	if code != 0 {
		d.Fatalf("%v exited with %d: %s", args, code, stderr)
	}
	return stdout
}

func (d *desk) matches(text, pattern string) {
	d.Helper()
	if !regexp.MustCompile(pattern).MatchString(text) {
		d.Errorf("got\n%s\nwant\n%s", text, pattern)
	}
}

func TestReplayJSON(t *testing.T) {
	d := newDesk(t, "[chats.'telegram:1']\nreply_threshold = 1.0")
	d.stdin = `{"chat":"telegram:1","id":7,"text":"lol"}
{"role":"assistant","text":"hello"}
{"text":"@jarvis_bot how far is the moon?"}
{"media":"sticker"}
{"text":"jarvis_bot, 月亮有多远月亮有多远月亮有多远"}`
	const scored = `"p_reply":[\d.e-]+,"label":"%s","model":"builtin","rubric":"\w+"`
	d.matches(d.run("replay", "-", "--json", "--handle", "@jarvis_bot"), fmt.Sprintf(
		`^{"chat":"telegram:1","id":"7","action":"drop","reason":"no-reply-needed","agent":"",`+scored+`}
{"chat":"","id":"3","action":"forward","reason":"direct","agent":"main",`+scored+`}
{"chat":"","id":"4","action":"drop","reason":"no-text","agent":"","rubric":"\w+"}
{"chat":"","id":"5","action":"forward","reason":"direct","agent":"main",.*"rubric":"\w+"}
$`, `\w+`, "(quick_fact|agent_team)"))
}

func TestReplayWithAFailingModel(t *testing.T) {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer model.Close()
	d := newDesk(t, fmt.Sprintf("[decision]\ntimeout = '30s'\n[decision.providers.local]\nurl = %q", model.URL))
	d.stdin = `{"text":"lol"}`
	d.matches(d.run("replay", "-", "--json", "--model", "local/m"),
		`^{"chat":"","id":"1","action":"forward","reason":"unavailable","agent":"main","rubric":"\w+","cause":"authentication"}\n$`)
	d.matches(d.run("replay", "-", "--model", "local/m"), "1 passed only because the model gave no decision")
}

func TestVerdictsDependOnNoLabelAndNoLaterMessage(t *testing.T) {
	d := newDesk(t, "")
	whole := d.run("replay", exampleChat, "--json")
	chat, err := os.ReadFile(exampleChat)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(chat)) {
		d.stdin += regexp.MustCompile(`,"label":"\w+"`).ReplaceAllString(line, "")
		if got := d.run("replay", "-", "--json"); !strings.HasPrefix(whole, got) {
			t.Fatalf("the verdicts differ when the chat ends at %s", line)
		}
	}
}

func TestFromASheetToThresholds(t *testing.T) {
	d := newDesk(t, "")
	sheet := csv.NewReader(strings.NewReader(d.run("replay", exampleChat, "--csv", "--separator", ";")))
	sheet.Comma = ';'
	rows, err := sheet.ReadAll()
	chat, _ := os.ReadFile(exampleChat)
	if err != nil {
		t.Fatal(err)
	}
	const labelColumn = 8
	for i, line := range strings.Split(strings.TrimSpace(string(chat)), "\n") {
		var m struct{ Label string }
		if err := json.Unmarshal([]byte(line), &m); err != nil || rows[i+1][labelColumn] != "" {
			t.Fatalf("row %v: %v", rows[i+1], err)
		}
		rows[i+1][labelColumn] = m.Label
	}
	var filled strings.Builder
	if err := csv.NewWriter(&filled).WriteAll(rows); err != nil {
		t.Fatal(err)
	}
	path := d.save("chat.csv", filled.String())
	figures := func(d *desk, path string) string { return d.run("eval", path, "--json", "--mistakes", "0") }
	if got, want := figures(d, path), figures(d, exampleChat); got != want {
		t.Errorf("the sheet gives\n%s and the transcript\n%s", got, want)
	}

	// The pasted lines must give what calibrate said they would.
	var promised, got struct{ Heard, Muted struct{ Count, Total int } }
	err = json.Unmarshal([]byte(d.run("calibrate", path, "--heard", "80%", "--json")), &promised)
	if err != nil {
		t.Fatal(err)
	}
	tuned := newDesk(t, d.run("calibrate", path, "--heard", "80%"))
	if err := json.Unmarshal([]byte(figures(tuned, path)), &struct{ All any }{&got}); err != nil || got != promised || got.Heard.Total == 0 {
		t.Errorf("got %+v, %v; calibrate promised %+v", got, err, promised)
	}
}

func TestAFallbacksScoresAreNotTakenForTheModels(t *testing.T) {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer model.Close()
	d := newDesk(t, fmt.Sprintf("[decision]\nmodel = 'local/m'\nfallback = 'builtin'\ntimeout = '30s'\n[decision.providers.local]\nurl = %q", model.URL))
	if stdout, stderr, code := d.attempt("calibrate", exampleChat); code != 1 || !strings.Contains(stderr, "the model gave no decision") {
		t.Errorf("calibrate exited with %d: %s%s", code, stdout, stderr)
	}
	d.matches(d.run("eval", exampleChat), `builtin\+local/m +mention-only`)
}

func TestCalibrateTakesChatsWithLikeThresholds(t *testing.T) {
	d := newDesk(t, "[chats.'telegram:1']\nreply_threshold = 1.0")
	path := d.save("chat.csv", "chat,text,label\ntelegram:1,lol,no\ntelegram:2,how far is the moon?,yes\ntelegram:2,lol,no\n")
	if stdout, stderr, code := d.attempt("calibrate", path); code != 2 || !strings.Contains(stderr, "choose with --chat") {
		t.Errorf("calibrate exited with %d: %s%s", code, stdout, stderr)
	}
	d.matches(d.run("calibrate", path, "--chat", "telegram:2"), `at present: +heard 100`)
}

func TestEvalComparesModels(t *testing.T) {
	d := newDesk(t, "")
	d.stdin = "text,label\nJarvis what time is it,yes\nlol,no\n"
	d.matches(d.run("eval", "-", "--model", "builtin", "--model", ""), `(?s)builtin +none +mention-only.*none wrongly passed 1.*line 3 +lol`)
}

func TestEvalNamesAMistakesFile(t *testing.T) {
	d := newDesk(t, "")
	a, b := d.save("a.csv", "text,label\nlol,no\n"), d.save("b.csv", "chat,text,label\nwork,ok,\nwork,haha,no\n")
	d.matches(d.run("eval", a, b, "--model", ""), `/a\.csv:2 +lol\n.*/b\.csv:3 +haha\n`)
	d.matches(d.run("eval", a, b, "--model", "", "--json"), `"file":"[^"]*/b\.csv","line":3`)
}

func TestTheStoreAsInput(t *testing.T) {
	d := newDesk(t, "")
	db, err := store.Open(t.Context(), d.dir, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close() // it stays open, as under a running daemon
	db.SaveIdentity("telegram", channels.Identity{Name: "Friday", Handle: "friday_bot"})
	start, lera := time.Now(), channels.Sender{ID: "1", Name: "Lera"}
	for i, m := range []channels.Message{
		{Sender: lera, Text: "Friday, remind me"},
		{Sender: channels.Sender{ID: "2", Role: channels.Assistant}, Text: "When?"},
		{Sender: lera, Text: "9"},
		{Sender: lera, Media: []channels.Media{{Kind: channels.Sticker}}},
	} {
		m.Chat, m.ID, m.Time = channels.Chat{Platform: "telegram", ID: "-5"}, fmt.Sprint(i), start.Add(time.Duration(i)*10*time.Second)
		db.Append(&store.Record{
			Seq: int64(i + 1), Platform: "telegram", Conversation: m.Chat.Key(), Arrived: m.Time,
			Event: channels.Event{Key: m.ID, Message: &m}, Verdict: gate.Verdict{Action: gate.Drop, Reason: gate.ReasonMentionOnly},
		})
	}
	for seq, label := range map[int64]gate.Label{3: gate.QuickFact, 4: gate.NotForBot} {
		if err := db.SetLabel(t.Context(), seq, label, ""); err != nil {
			t.Fatal(err)
		}
	}
	d.matches(d.run("replay", "--json"), `^.*"direct".*\n.*"follow-up".*\n.*"no-text".*\n$`)

	if _, err := db.Expire(t.Context(), start.Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	d.matches(d.run("replay", d.dir), "There are no messages")
	d.matches(d.run("eval", filepath.Join(d.dir, store.FileName)), `(?s)Labelled: 2.*\nHeard +100.0% \S+ 1/1.*\nMuted +100.0% \S+ 1/1.*Stored labels`)
}

func TestAStoredSupergroupKeepsItsSettings(t *testing.T) {
	d := newDesk(t, "[chats.'telegram:-5']\nmode = 'mention'")
	db, err := store.Open(t.Context(), d.dir, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	db.SaveMove("telegram:-1005", "-5")
	m := channels.Message{Chat: channels.Chat{Platform: "telegram", ID: "-1005", Topic: "7"}, ID: "1", Time: time.Now(), Text: "lol"}
	db.Append(&store.Record{
		Seq: 1, Platform: "telegram", Conversation: "telegram:-5/7", Arrived: m.Time,
		Event: channels.Event{Key: m.ID, Message: &m}, Verdict: gate.Verdict{Action: gate.Drop, Reason: gate.ReasonMentionOnly},
	})
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	d.matches(d.run("replay", "--json"), `"reason":"mention-only"`)
}

func TestNamesMayBeListedWithCommas(t *testing.T) {
	d := newDesk(t, "")
	d.matches(d.run("try", "--name", "Friday, Пятница", "пятница, привет"), `\(direct\)`)
}

func TestAnInterruptIsReportedInPlainWords(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var out strings.Builder
	if code := execute(ctx, newDesk(t, "").args("replay", exampleChat), nil, &out, &out); code != 1 || out.String() != "gatebot: interrupted\n" {
		t.Errorf("replay exited with %d: %s", code, &out)
	}
}

func TestTry(t *testing.T) {
	d := newDesk(t, "[chats.'telegram:1']\nmode = 'mention'")
	d.matches(d.run("try", "Jarvis,", "hello"), `forward \(direct\) +Forwarded to main: it is addressed`)
	d.matches(d.run("try", "--chat", "telegram:1", "hello"), `drop \(mention-only\)`)
	d.stdin = "Лера: джарвис напомни\r\n\r\nassistant: Когда?\r\nв 9\r\n"
	d.matches(d.run("try"), `(?s)\(direct\).*assistant: Когда\?\nЛера: в 9\n +forward \(follow-up\)`)
}

func TestJudgingCommandsNameTheirFaults(t *testing.T) {
	d := newDesk(t, "")
	unlabelled := d.save("a.csv", "text\nhello\n")
	for _, c := range []struct {
		args []string
		code int
		want string
	}{
		{[]string{"replay"}, 2, "stored nothing"},
		{[]string{"replay", "missing.json"}, 1, "there is no file missing.json"},
		{[]string{"replay", d.dir}, 1, "name its JSON file"},
		{[]string{"replay", d.save("b.csv", "text,label\na,perhaps\n")}, 1, `b.csv: line 2: label is "perhaps"`},
		{[]string{"replay", unlabelled, "--csv", "--json"}, 2, "csv json"},
		{[]string{"replay", unlabelled, "--chat", "work"}, 2, "no chat matches"},
		{[]string{"replay", unlabelled, "--model", "nope"}, 2, `"nope"`},
		{[]string{"try", "a", "--model", "builtin", "--model", ""}, 2, "give --model once"},
		{[]string{"try", "a", "--chat", "-1001"}, 2, "write the platform and a number"},
		{[]string{"eval", unlabelled, "--mistakes", "-1"}, 2, "--mistakes is -1"},
		{[]string{"eval", unlabelled}, 1, "no message has a label"},
		{[]string{"calibrate", unlabelled}, 1, "label some on the page"},
		{[]string{"calibrate", exampleChat, "--model", ""}, 2, "no model"},
		{[]string{"calibrate", exampleChat, "--heard", "120"}, 2, "give a percentage"},
	} {
		if _, stderr, code := d.attempt(c.args...); code != c.code || !strings.Contains(stderr, c.want) {
			t.Errorf("%v exited with %d: %s", c.args, code, stderr)
		}
	}
}
