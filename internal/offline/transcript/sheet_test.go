package transcript

import (
	"bytes"
	"encoding/csv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/charmap"

	"gatebot/channels"
)

func TestSheetsAsPeopleSaveThem(t *testing.T) {
	inCodePage, _ := charmap.Windows1251.NewEncoder().String("Текст;Метка\r\nкоторый час, а?;ДА\r\na 5\" nail;Нет\r\n")
	for name, file := range map[string]string{
		"clean":             "text,label\n\"который час, а?\",yes\n\"a 5\"\" nail\",no\n",
		"Russian Excel":     inCodePage,
		"tabs":              "\ufefftext\tlabel\nкоторый час, а?\tY\na 5\" nail\t0",
		"title and blanks":  "My chat; March;\n;;\n Label ;TEXT;\n;;\nTrue;который час, а?;\n\nnot for bot;a 5\" nail;\n",
		"separator hint":    "sep=;\ntext;label;notes\nкоторый час, а?;yes;hm\na 5\" nail;no\n",
		"pandas":            "text;label\nкоторый час, а?;1.0\na 5\" nail;0.0\n",
		"pasted":            "```csv\ntext;label\nкоторый час, а?;Yes!\na 5\" nail;No.\n```\n",
		"two sheets joined": "text;label\nкоторый час, а?;yes\ntext;label\na 5\" nail;no\n",
	} {
		var got []string
		for _, rec := range mustRead(t, file, jarvis) {
			got = append(got, rec.Message.Text, string(rec.Label))
		}
		if diff := cmp.Diff([]string{"который час, а?", "yes", `a 5" nail`, "not_for_bot"}, got); diff != "" {
			t.Errorf("%s (-want +got)\n%s", name, diff)
		}
	}
}

func TestSheetWithoutRolesKnowsTheAssistantByName(t *testing.T) {
	expect(t, mustRead(t, "from,message\nLera,hi\njarvis,hello\n", jarvis), `2 lera/Lera "hi"`, `3 jarvis/jarvis "hello" role=assistant`)
}

func writeSheet(t *testing.T, separator rune, messages ...channels.Message) string {
	t.Helper()
	var b bytes.Buffer
	w, err := NewSheetWriter(&b, separator, "action")
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range messages {
		if err := w.Write(m, "drop"); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func messagesOf(records []Record) (messages []channels.Message) {
	for _, rec := range records {
		messages = append(messages, rec.Message)
	}
	return messages
}

func TestAWrittenSheetGivesTheSameMessagesBack(t *testing.T) {
	for _, name := range []string{"telegram.json", "discord.json"} {
		want := messagesOf(mustRead(t, fixture(t, name), jarvis))
		for _, separator := range ",;" {
			got := messagesOf(mustRead(t, writeSheet(t, separator, want...), Assistant{}))
			if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(channels.Chat{}, "Title")); diff != "" {
				t.Errorf("%s (-want +got)\n%s", name, diff)
			}
		}
	}
}

func TestValuesAreKeptFromASpreadsheetsRewriting(t *testing.T) {
	for cell, guarded := range map[string]bool{
		"007": true, "1/2": true, "5 pm": true, "May 3": true, "TRUE": true, "123456789012345678": true,
		"42": false, "2026-03-02T09:21:45Z": false, "5 more minutes": false, "it's fine": false,
	} {
		if got := guard(cell); (got != cell) != guarded {
			t.Errorf("guard(%q) = %q", cell, got)
		}
	}
}

// No cell may open as a formula, even with the wrong separator, and the text must survive.
func FuzzSheetText(f *testing.F) {
	for _, seed := range []string{"=1+1", " +7 900", "-", "@jarvis_bot", "a;=b", "a,=b", "a\n=b", "\t=b", "'=b", "''007", `"=b`, "＝1", " a "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip()
		}
		for _, separator := range ",;" {
			sheet := writeSheet(t, separator, channels.Message{ID: "1", Text: text, Sender: channels.Sender{ID: "1", Name: text}, Mentions: []string{text}})
			for _, openedWith := range ",;\t" {
				r := csv.NewReader(strings.NewReader(sheet))
				r.Comma, r.LazyQuotes, r.FieldsPerRecord = openedWith, true, -1
				rows, _ := r.ReadAll()
				for _, row := range rows {
					for _, cell := range row {
						if strings.IndexAny(cell, "=+-@") == 0 {
							t.Fatalf("written with %q and opened with %q, a cell is %q", separator, openedWith, cell)
						}
					}
				}
			}
			if got := mustRead(t, sheet, Assistant{}); len(got) != 1 || got[0].Message.Text != unixLines(text) {
				t.Fatalf("got %+v from %q", got, sheet)
			}
		}
	})
}
