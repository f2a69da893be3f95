package e2e_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"gatebot/internal/testing/e2e/rig"
	"gatebot/internal/testing/fake/fakediscord"
	"gatebot/internal/testing/fake/faketelegram"
)

// startWith runs gatebot with handler as its agent.
func (w *world) startWith(kind string, handler http.HandlerFunc) {
	server := httptest.NewServer(handler)
	w.Cleanup(server.Close)
	w.gatebot = rig.Start(w.T, fmt.Sprintf("allow = [\"*\"]\n[gate]\nsettle = \"0s\"\n%s[agents.main]\nkind = %q\nurl = %q\n", w.Config(), kind, server.URL))
	w.WaitListening()
}

// shown returns a post's text as people see it.
func (w *world) shown(m rig.Sent) string {
	if w.Name() == "discord" {
		return fakediscord.Shown(m.Text)
	}
	return m.Text
}

// uploads returns the size of each file that the bot has posted.
func (w *world) uploads() (sizes []int64) {
	switch p := w.Platform.(type) {
	case *rig.Telegram:
		for _, m := range p.Server.Sent() {
			if n := m.Call.Uploads["photo"] + m.Call.Uploads["document"]; n > 0 {
				sizes = append(sizes, n)
			}
		}
	case *rig.Discord:
		for _, m := range p.Server.Sent() {
			if m.Uploaded > 0 {
				sizes = append(sizes, m.Uploaded)
			}
		}
	}
	return sizes
}

func picture(mime string, size int) string {
	return "![image](data:" + mime + ";base64," + base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{0x89}, size)) + ")"
}

func TestAnAnswerArrivesAsWritten(t *testing.T) {
	onPlatforms(t, func(w *world) {
		w.start()
		for answer, want := range map[string]string{
			"The box holds 3*4*5 = 60 litres.":             "The box holds 3*4*5 = 60 litres.",
			"1. a\n3. b\n6. c":                             "1. a\n3. b\n6. c",
			"|a|b|\n|-|-|\n|`cat a | wc -l`|one<br>two|":   "a | b\ncat a | wc -l | one; two",
			"<think>They want a sum.</think>\n\nIt is 60.": "It is 60.",
			"Booked. NO_REPLY":                             "Booked.",
		} {
			w.main.Answer(func(rig.Wake) string { return answer })
			got := w.shown(w.answerTo(w.say(lera, rig.Tag+" well?")))
			wantEqual(w, answer, strings.Fields(got), strings.Fields(want))
		}
	})
}

func TestPicturesArriveAsAttachments(t *testing.T) {
	onPlatforms(t, func(w *world) {
		w.start()
		w.main.Answer(func(rig.Wake) string {
			return "Two charts:\n" + picture("image/png", 90_000) + picture("image/svg+xml", 700) + "\nWhich one?"
		})
		asked := w.say(lera, rig.Tag+" draw it")
		words := w.waitSent("the words", func(m rig.Sent) bool { return strings.Contains(m.Text, "Two charts") })
		wantEqual(w, "the words", words.Text, "Two charts:\n\nWhich one?")
		wantEqual(w, "what they reply to", words.ReplyTo, asked)
		wantEqual(w, "uploads", w.uploads(), []int64{90_000, 700})
	})
}

func TestARefusedPictureDoesNotLoseTheWords(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "discord", false)
	w.start()
	w.Platform.(*rig.Discord).Server.Fail(fakediscord.Fault{Method: "POST", Path: "/messages", Status: 413, Code: 40005})
	w.main.Answer(func(rig.Wake) string { return "Here. " + picture("image/png", 900) })
	w.say(lera, rig.Tag+" draw it")
	w.waitSent("the words", func(m rig.Sent) bool { return m.Text == "Here." })
	wantEqual(t, "the notice", w.Sent()[0].Text, "(A picture could not be posted.)")
}

func TestAnAnswerWithAPictureGoesOnAfterACrash(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "telegram", false)
	w.start()
	server := w.Platform.(*rig.Telegram).Server
	server.Fail("sendMessage", -1, faketelegram.BadGateway)
	w.main.Answer(func(rig.Wake) string { return "Here. " + picture("image/png", 900) })
	w.say(lera, rig.Tag+" draw it")
	server.WaitCalls("sendMessage", 1)
	w.gatebot.Kill()
	server.Heal()
	w.gatebot.Start()
	w.waitSent("the words", func(m rig.Sent) bool { return m.Text == "Here." })
	wantEqual(t, "uploads", w.uploads(), []int64{900})
	wantEqual(t, "wakes", len(w.main.Wakes()), 1)
}

func TestALongOpeningFenceIsPostedWithItsCode(t *testing.T) {
	onPlatforms(t, func(w *world) {
		w.start()
		w.main.Answer(func(rig.Wake) string {
			return "```" + strings.Repeat("a", map[string]int{"telegram": 4083, "discord": 1987}[w.Name()]) + "\n" + strings.Repeat("x\n", 2000) + "end\n```"
		})
		w.say(lera, rig.Tag+" code")
		last := w.waitSent("the last post", func(m rig.Sent) bool {
			return strings.Contains(m.Text, "end") || strings.Contains(m.Text, "too long")
		})
		if n := len(w.Sent()); n > 7 {
			w.Errorf("8 KB took %d posts, and ends in %.50q", n, last.Text)
		}
	})
}

func TestAnEmptyAnswerThatWasCutOffIsAFailure(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "telegram", false)
	w.startWith("openai", func(rw http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(rw, `{"choices":[{"finish_reason":"length","message":{"content":""}}]}`)
	})
	if got := w.answerTo(w.say(lera, rig.Tag+" why?")).Text; !strings.HasPrefix(got, "Sorry") {
		t.Errorf("the chat got %q", got)
	}
	w.gatebot.WaitLog("ran out of tokens")
}

func TestLongHistoryDoesNotFailLaterQuestions(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "telegram", false)
	w.startWith("openai", func(rw http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); len(body) > 8000 {
			http.Error(rw, `{"error":{"message":"context length exceeded"}}`, http.StatusBadRequest)
			return
		}
		fmt.Fprint(rw, `{"choices":[{"message":{"content":"Paris."}}]}`)
	})
	for range 5 {
		w.say(rig.OtherBot, strings.Repeat("and so on ", 390))
	}
	wantEqual(t, "the answer", w.answerTo(w.say(lera, rig.Tag+" capital of France?")).Text, "Paris.")
}

func TestAWorkflowThatAnswersAtOnceIsExplained(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "telegram", false)
	w.startWith("webhook", func(rw http.ResponseWriter, _ *http.Request) { fmt.Fprint(rw, `{"message":"Workflow was started"}`) })
	w.say(lera, rig.Tag+" hello")
	w.gatebot.WaitLog("When Last Node Finishes")
}

func TestNothingThatTelegramEchoesIsLogged(t *testing.T) {
	t.Parallel()
	const words = "the spare key is under the mat"
	platform, agent := rig.NewTelegram(t), rig.NewAgent(t)
	agent.Answer(func(rig.Wake) string { return words })
	upstream, _ := url.Parse(platform.Server.URL)
	relay := httputil.NewSingleHostReverseProxy(upstream)
	relay.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {}
	var sends atomic.Int32
	front := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/sendMessage") {
			relay.ServeHTTP(rw, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		conn, _, _ := http.NewResponseController(rw).Hijack()
		defer conn.Close()
		switch sends.Add(1) {
		case 1: // the path, past the end of the body
			fmt.Fprint(conn, "HTTP/1.1 502 Bad Gateway\r\nContent-Length: 1\r\n\r\n!"+r.URL.Path)
		case 2: // cut short
			fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n"+`{"ok":true,"result":{"text":"`+words)
		default:
			fmt.Fprint(conn, "HTTP/1.1 403 Forbidden\r\n\r\n"+`{"ok":false,"error_code":403}`)
		}
	}))
	t.Cleanup(front.Close)
	g := rig.Start(t, "allow = [\"*\"]\n[gate]\nsettle = \"0s\"\n"+strings.Replace(platform.Config(), platform.Server.URL, front.URL, 1)+agent.Config("main"))
	platform.Post(rig.Message{From: lera, Text: rig.Tag + " where is it?"})
	g.WaitLog("cannot post an answer")
	if log := g.Log(); strings.Contains(log, words) || strings.Contains(log, faketelegram.Token) {
		t.Errorf("the log has chat text or the token:\n%s", log)
	}
}

func TestEveryPieceOfAnAnswerStaysInTheComments(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "telegram", false)
	w.start()
	w.main.Answer(func(rig.Wake) string { return picture("image/png", 900) + strings.Repeat("word ", 1000) })
	platform := w.Platform.(*rig.Telegram)
	post := platform.Server.ChannelPost(platform.Group, "The bridge is closed")
	platform.Server.Say(platform.Group, faketelegram.Person(7, "Lera"), rig.Tag+" why?", faketelegram.ReplyTo(post))
	for i, m := range platform.Server.WaitSent(3) {
		wantEqual(t, fmt.Sprint("the thread of post ", i), m.Thread(), post.ID)
	}
}
