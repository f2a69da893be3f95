package router_test

import (
	"bytes"
	"encoding/base64"
	"strings"
	"testing"

	"gatebot/router"
)

func wantAnswers(t *testing.T, answers map[string]string) {
	t.Helper()
	for answer, want := range answers {
		if got, err := ask(t, "main", func() string { return answer }); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", answer, got, err, want)
		}
	}
}

func wantUnchanged(t *testing.T, answers ...string) {
	t.Helper()
	for _, answer := range answers {
		wantAnswers(t, map[string]string{answer: answer})
	}
}

func TestReasoningIsRemoved(t *testing.T) {
	for _, answer := range []string{
		"<think>hm</think>Four.", "\n<think>\nhm\n</think>\n\nFour.", "<THINKING> let me see </THINKING> Four.",
		"<think>\n\n</think>\n\nFour.", "hm, 2 and 2\n</think>\n\nFour.", "hm, easy.</think>Four.", "hm so </think> Four.",
		"<think>a</think><think>b</think>Four.", "<think>a <think> b</think>Four.", "Four.\n<think>was that right",
		"Four. <think>done</think>", "<think>```py\nx</think>Four.", "<think>I end with `</think>` here</think>Four.",
		"<think>a</think>\n</think>Four.", "<thought>hm</thought>Four.", `<reasoning effort="low">hm</reasoning>Four.`,
		"<seed:think>hm</seed:think>Four.", "[THINK]hm[/THINK]Four.", "◁think▷hm◁/think▷Four.",
		"<think>hm</think><final>Four.</final>", "<think>hm</think>\n<answer>\nFour.\n</answer>",
		"<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final<|message|>Four.<|return|>",
		"<|channel>thought\nhm<channel|>Four.", "<think>NO_REPLY? No.</think>Four.",
		"<thinking>a<reflection>b</reflection>c<reflection>d</reflection>e</thinking>\n<output>Four.</output>",
		"<think>I close with </think>\nand go on</think>Four.", "<think>hm</think>Four.</think>", "<think>a <thinking> b</think>Four.",
		"<think>hm</think><response>Four.</response>", "[THINKING]hm[/THINKING]Four.<|im_end|>",
		"<details type=\"reasoning\" done=\"true\">\n<summary>Thought</summary>\n> hm\n</details>\nFour.",
		"analysisThe user adds.assistantfinalFour.", "Thinking...\nhm\n...done thinking.\n\nFour.",
		"Here is my thought process:\nhm\nHere is my response:\nFour.", "```thinking\nhm\n```\nFour.",
	} {
		wantAnswers(t, map[string]string{answer: "Four."})
	}
	wantAnswers(t, map[string]string{
		"<think>not for me</think>NO_REPLY": "", "<think>not for me</think>": "",
		"<think>```</think>Use `<think>`.": "Use `<think>`.",
	})
	wantUnchanged(t,
		"It writes `<think>` and then `</think>`.", "```xml\n<think>\nhm\n</think>\n```",
		"It reasons between <think> and </think> tags.", "Look for <think>...</think> in the output.",
		"<think> is a tag.", "Cut at the </think> tag.", `The tag "<think>" opens it.`, "Модель пишет <think> перед ответом.",
		"<response>ok</response>", "analysis of the bill: 40 each", "Thinking...\nFour.",
	)
}

func TestAnAnswerThatNeverCameIsAFailure(t *testing.T) {
	for answer, cause := range map[string]string{
		"<think>secret, so": "reasoning", "<|channel|>analysis<|message|>secret": "reasoning",
		`<tool_call>{"name":"secret"}</tool_call>`: "tool", "(empty)": "no answer",
	} {
		got, err := ask(t, "main", func() string { return answer })
		if got != "" || err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %q, %v", answer, got, err)
		}
	}
}

func TestNoSilenceMarkerIsShown(t *testing.T) {
	for _, marker := range []string{"NO_REPLY", "NOTHINGTOADD", "HEARTBEAT_OK", "ANNOUNCE_SKIP", "REPLY_SKIP", "[SILENT]", `NO\_REPLY`, "**NO_REPLY**", "[no_reply]"} {
		wantAnswers(t, map[string]string{
			marker: "", "`" + marker + "`": "", "```\n" + marker + "\n```": "", marker + "\n" + marker + ".": "",
			"Booked. " + marker: "Booked.", "Booked.\n\n" + marker + ".": "Booked.", "Готово 👍 " + marker: "Готово 👍",
			"See you at 7 " + marker: "See you at 7", "Booked." + marker: "Booked.",
			marker + "\nbooked": "booked", marker + " Booked.": "Booked.", marker + " — Готово.": "Готово.",
			"One. " + marker + " Two.": "One. Two.", "One.\n" + marker + "\nTwo.": "One.\n\nTwo.",
			"Booked.\n\n`" + strings.Trim(marker, "*") + "`": "Booked.", "See you at 7 " + marker + ".": "See you at 7",
			"That is for Dan: " + marker: "That is for Dan", "Это Дэну — " + marker: "Это Дэну",
			marker + " (for Dan)": "(for Dan)", marker + " - for Dan": "for Dan", marker + ", for Dan": "for Dan",
			"Answer: " + marker: "", `{"action": "` + marker + `"}`: "", "# " + marker: "", "<" + marker + "/>": "",
		})
	}
	wantAnswers(t, map[string]string{"SILENT": "", "NO REPLY": "", "NO-REPLY": "", "*(silent)*": "", "[no response]": "", "Booked.\nNO REPLY": "Booked."})
	wantUnchanged(t,
		"NO_REPLY means silence.", "To stay quiet, answer NO_REPLY", "It ends in NO_REPLY.", "The word is: NO_REPLY",
		"Set `NO_REPLY`", "So:\n```\nNO_REPLY\n```", `It says "NO_REPLY"`, "Write to no_reply@example.com", "Set SMTP_NO_REPLY",
		"Silent.", "No reply.", "The K is SILENT", "Mode: SILENT", "So:\n```\n`NO_REPLY`\n```", "Ответь словом NO_REPLY", "Просто напишите NO_REPLY.", "Markers:\n- NO_REPLY\n- HEARTBEAT_OK",
	)
}

func TestPicturesAreTakenOutOfTheText(t *testing.T) {
	data := bytes.Repeat([]byte("\x89PNG\xff"), 500)
	encoded := base64.StdEncoding.EncodeToString(data)
	url := "data:image/png;base64," + encoded
	for _, c := range []struct {
		answer, text string
		pictures     int
	}{
		{"Here:\n![image](" + url + ")\nEnjoy.", "Here:\n\nEnjoy.", 1},
		{"![Sales](" + url + ` "t") and [costs](` + url + ")", "Sales and costs", 2},
		{"See " + url + "\nnext", "See \nnext", 1},
		{`A<img width="9" src="` + url + `"/>B`, "AB", 1},
		{"![](" + url[:98] + "\n" + url[98:] + ")", "", 1},
		{"`" + url + "`", "``", 1},
		{"Here: ![image](" + url[:2000], "Here: (damaged picture)", 0},
		{"Write `url(data:image/png;base64,AAAA)`", "Write `url(data:image/png;base64,AAAA)`", 0},
		{"Like data:image/png;base64,iVBORw0K...", "Like data:image/png;base64,iVBORw0K...", 0},
	} {
		text, pictures := router.Pictures(c.answer)
		if text != c.text || len(pictures) != c.pictures {
			t.Errorf("%.50q: got %.80q and %d pictures", c.answer, text, len(pictures))
		}
		for _, p := range pictures {
			if p.MIME != "image/png" || !bytes.Equal(p.Data, data) {
				t.Errorf("%.50q: got %d bytes of %s", c.answer, len(p.Data), p.MIME)
			}
		}
	}
}
