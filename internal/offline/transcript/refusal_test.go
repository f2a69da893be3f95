package transcript

import (
	"fmt"
	"strings"
	"testing"
)

func firstError(file string) error {
	for _, err := range Read(strings.NewReader(file), Assistant{}) {
		if err != nil {
			return err
		}
	}
	return nil
}

func TestAnExportThatIsNotReadIsNamed(t *testing.T) {
	for file, format := range map[string]string{
		"\ufeffAuthorID,Author,Date,Content,Attachments,Reactions\r\n\"1\",\"lera\",\"2026-03-02\",\"hi\",,": "DiscordChatExporter's CSV",
		strings.Repeat("=", 62) + "\r\nGuild: Home\r\nChannel: general\r\n":                                  "DiscordChatExporter's TXT",
		"02/03/2026, 09:21 - Lera: hi, text\n":                                                               "WhatsApp",
		"3/2/26, 9:21\u202fAM - Messages and calls are end-to-end encrypted.\n":                              "WhatsApp",
		"\u200e[02.03.2026, 09:21:45] Лера: привет\n":                                                        "WhatsApp",
		"[09:21, 02/03/2026] Lera: hi\n":                                                                     "WhatsApp",
	} {
		if err := firstError(file); !strings.Contains(fmt.Sprint(err), format) {
			t.Errorf("%q: got %v, want %s named", file, err, format)
		}
	}
}

func TestALineThatIsNotJSONGetsItsFix(t *testing.T) {
	const line = `{"text":"привет"}` + "\n"
	for file, fix := range map[string]string{
		"```json\n" + line + "```": "remove the ``` lines", "// chat\n" + line: "no comments",
		line + `{"text":"hi",}`: "remove the last comma", line + `{“text”:“hi”}`: "curly quotes",
	} {
		if err := firstError(file); !strings.Contains(fmt.Sprint(err), fix) {
			t.Errorf("%q: got %v, want %q", file, err, fix)
		}
	}
}

func TestEndlessNestingIsRefusedWithItsLimit(t *testing.T) {
	brackets := strings.Repeat("[", 1<<20)
	for _, start := range []string{"", `{"about":`, `{"messages":[`, `{"messages":[{"text":`, `{"text":"a","notes":`, `[{"a":`} {
		if err := firstError(start + brackets); !strings.Contains(fmt.Sprint(err), "10000 levels") {
			t.Errorf("after %q: %v", start, err)
		}
	}
}

func TestTheAgentFieldIsRead(t *testing.T) {
	for _, file := range []string{`{"text":"hi","agent":"coder"}`, "text;Agent\nhi; coder\n"} {
		var got []string
		for rec, err := range Read(strings.NewReader(file), Assistant{}) {
			got = append(got, fmt.Sprint(rec.Agent, err))
		}
		if len(got) != 1 || got[0] != "coder<nil>" {
			t.Errorf("%q gave %q", file, got)
		}
	}
}

func TestReplaysOwnPickOfAgentCountsOnlyWithALabel(t *testing.T) {
	var got []string
	for rec := range Read(strings.NewReader("text,label,action,agent\na,,route,coder\nb,quick_fact,route,coder\n"), Assistant{}) {
		got = append(got, rec.Agent)
	}
	if fmt.Sprintf("%q", got) != `["" "coder"]` {
		t.Errorf("got %q", got)
	}
}
