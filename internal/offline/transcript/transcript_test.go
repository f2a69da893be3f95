package transcript

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var jarvis = Assistant{Names: []string{"Jarvis", "Джарвис"}, Handle: "jarvis_bot"}

func collect(records Records) (all []Record, err error) {
	for rec, err := range records {
		if err != nil {
			return all, err
		}
		all = append(all, rec)
	}
	return all, nil
}

func mustRead(t *testing.T, file string, who Assistant) []Record {
	t.Helper()
	all, err := collect(Read(strings.NewReader(file), who))
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// summary writes all that the gate looks at in a record, but for its chat and time.
func summary(rec Record) string {
	m := rec.Message
	s := fmt.Sprintf("%s %s/%s %q", m.ID, m.Sender.ID, m.Sender.Name, m.Text)
	add := func(when bool, format string, args ...any) {
		if when {
			s += " " + fmt.Sprintf(format, args...)
		}
	}
	add(m.Sender.Role != "", "role=%s", m.Sender.Role)
	add(m.Chat.Topic != "", "topic=%s", m.Chat.Topic)
	for _, media := range m.Media {
		add(true, "%s", media.Kind)
	}
	add(m.Album != "", "album=%s", m.Album)
	if q := m.ReplyTo; q != nil {
		add(true, "reply=%s/%s", q.ID, q.Sender.Name)
	}
	add(m.Tagged, "tagged")
	add(m.Mentions != nil, "mentions=%v", m.Mentions)
	add(m.Command != nil, "command=%v", m.Command)
	add(m.Forwarded, "forwarded")
	add(rec.Label != "", "label=%s", rec.Label)
	return s
}

func expect(t *testing.T, records []Record, want ...string) {
	t.Helper()
	var got []string
	for _, rec := range records {
		got = append(got, summary(rec))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestTranscript(t *testing.T) {
	expect(t, mustRead(t, `{"text":"alone"}

{"id":12345678901234567890,"sender":"Lera","text":"@JARVIS_BOT hi @tom, mail a@b.c, @everyone","label":"Quick Fact","unknown":[1]}
{"id":3.0,"sender":"J","role":"Assistant","text":"yes?","reply_to":12345678901234567890}
{"sender":"Lera","media":"photo","album":"a","reply_to":"3","label":true}
{"text":"/Gate@jarvis_bot why","reply_to":"404","label":null}
{"text":"see `+"`@jarvis_bot`"+` or x.com/@jarvis_bot","label":"нет"}`, jarvis),
		`1 / "alone"`,
		`12345678901234567890 Lera/Lera "@JARVIS_BOT hi @tom, mail a@b.c, @everyone" tagged mentions=[tom] label=quick_fact`,
		`3 J/J "yes?" role=assistant reply=12345678901234567890/Lera`,
		`5 Lera/Lera "" photo album=a reply=3/J label=yes`,
		`6 / "/Gate@jarvis_bot why" reply=404/ command=&{gate why false}`,
		"7 / \"see `@jarvis_bot` or x.com/@jarvis_bot\" label=not_for_bot",
	)
}

func TestTranscriptSavedAsAList(t *testing.T) {
	expect(t, mustRead(t, "[\n {\"text\": \"a\"},\n {\"text\": \"b\"}\n]", jarvis), `1 / "a"`, `2 / "b"`)
	expect(t, mustRead(t, `[{"text": "a"}] [{"text": "b"}]`, jarvis), `1 / "a"`, `2 / "b"`)
}

func TestTimes(t *testing.T) {
	want := time.Date(2026, 3, 2, 9, 21, 0, 0, time.UTC)
	for _, s := range []string{
		"2026-03-02T09:21:00Z", "2026-03-02T12:21:00+03:00", "2026-03-02 09:21", "2026-03-02 12:21:00+03",
		"02.03.2026 9:21", "2 Mar 2026 09:21", "2026/3/2 9:21 am", "1772443260", "1772443260000",
	} {
		if got, err := parseTime("time", s); err != nil || !got.Equal(want) {
			t.Errorf("%s: got %v, %v", s, got, err)
		}
	}
}

func TestBadFilesNameTheLineAndTheCause(t *testing.T) {
	for file, want := range map[string]string{
		"{\"text\":\"a\"}\n{\"text\":":                    "line 2: unexpected end",
		"{\"text\":\"a\"}\n{\"sender\":\"b\"}":            `line 2: there is no "text"`,
		"{\"text\":\"a\"}\n7":                             "line 2: a JSON number stands where an object belongs",
		`{"text":"a","private":"yes"}`:                    `line 1: "private" cannot be a JSON string`,
		`{"text":"a","time":"01/02/2026 10:00"}`:          `line 1: time is "01/02/2026 10:00"; write the year first`,
		`{"text":"a","role":"admin"}`:                     `line 1: role is "admin"`,
		`{"text":"a","media":"hologram"}`:                 `line 1: media is "hologram"`,
		`{"text":"` + strings.Repeat("a", maxRecord+1):    "more than 8 MB",
		"Title\n\ntext,label\na,yes\nb,maybe\n":           `line 5: label is "maybe"`,
		"text,label\nwell, yes,no\n":                      "line 2: there are 3 cells under 2 headings",
		"text,label\n\"open,no\nnext,yes\n":               "line 2: a cell that opens with a double quote",
		"from,text\n5\" nail,\"one\ntwo\"\n":              "line 2: a quote stands inside one cell",
		`[{"text":"a"}] {"text":"b"}`:                     `line 1: "[" was expected`,
		"text,label,Label\na,no,yes\n":                    "line 1: two columns hold the label",
		"text,label\n,yes\n":                              "line 2: the text is empty",
		"id,text\n1.23457E+17,a\n":                        "line 2: id is \"1.23457E+17\"; the spreadsheet has rounded it",
		"text,details\na,{oops\n":                         "line 2: the details cell has been changed",
		"# notes\n{\"text\":\"a\"}":                       "line 1: it is not valid JSON; JSON has no comments",
		"hello,yes\n":                                     "a sheet needs a header row",
		"PK\x03\x04":                                      "save the sheet as CSV",
		"<!DOCTYPE html>":                                 "choose JSON",
		"{\n \"about\": 1\n}":                             `no "messages"`,
		"{\n\"messages\": [\n{\"type\": \"message\", \"t": "line 3: the file ends too soon",
		"{\n\"messages\": [\n{\"text\": \"a\"}]}":         `line 3: the message's "type" is ""`,
		`{"id":1,"messages":[],"type":"bot_chat"}`:        `"type" comes after its messages`,
	} {
		if _, err := collect(Read(strings.NewReader(file), jarvis)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: got %v, want %s", file, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		fixture(f, "telegram.json"), fixture(f, "discord.json"),
		`{"chats":{"list":[{"id":1,"messages":[{"type":"message","text":"\x0C"}]}]}}`,
		`{"text":"a","time":"2026-03-02 09:21","reply_to":1,"quote":{"id":"1"}}`, `[{"text":"a"}]`,
		"sep=;\r\ntext;label;details\r\n\"a\"\"b\";да;{}\r\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		records, err := collect(Read(strings.NewReader(file), jarvis))
		if err != nil && strings.Contains(err.Error(), "Go ") {
			t.Errorf("the error speaks of Go: %v", err)
		}
		for _, rec := range records {
			if strings.Contains(rec.Message.Text, "\r") {
				t.Errorf("a carriage return is left in %q", rec.Message.Text)
			}
		}
	})
}
