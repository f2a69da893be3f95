//go:build browser

// Package browser_test drives the owner's page in Chromium. .ci/browser runs it.
package browser_test

import (
	"log/slog"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/model/providers"
	"gatebot/internal/offline/replay"
	"gatebot/internal/offline/transcript"
	"gatebot/internal/store"
	"gatebot/internal/testing/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const passByReplyAlone = "allow = ['*']\n[gate]\nsettle = '0s'\nnot_for_bot_threshold = 1.0\n"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func loginLink(g *rig.Gatebot) string { return regexp.MustCompile(`http\S+`).FindString(g.Console()) }

func TestInABrowser(t *testing.T) {
	tg, model, agent := rig.NewTelegram(t), rig.NewModel(t), rig.NewAgent(t)
	g, b := rig.Start(t, passByReplyAlone+tg.Config()+model.Config("30s")+agent.Config("main")), newTab(t)
	say := func(text string) { tg.Post(rig.Message{From: rig.Lera, Text: text}) }
	b.resize(1280, 800, "light")

	t.Log("with no key there is nothing to see")
	b.do(chromedp.Navigate(g.URL))
	b.sees("#locked", "login link")
	b.until("location.href = '" + loginLink(g) + "'")
	b.sees("#empty", "No messages yet")
	b.until("!location.href.includes('key')")
	b.shoot("empty")

	t.Log("messages appear by themselves, and markup stays text")
	const markup = `<script>document.title = 'run'</script><img src=x onerror="document.title = 'run'">`
	tg.Group.Title = markup
	tg.Post(rig.Message{From: rig.Person{Number: 7, Name: markup}, Text: markup})
	say("one fact please")
	b.sees(".text", markup)
	b.sees("#chats", markup)
	b.sees(".message.assistant", "Done.")
	b.until("document.title == 'gatebot' && !document.querySelector('body script, img[src=x]')")
	b.click(".verdict.drop summary")
	b.sees(".verdict p", "at 2%, and a pass takes 20%")

	t.Log("one click corrects a verdict, and eval reads it")
	b.click(`.message:has(.drop) [value=quick_fact]`)
	b.until("document.querySelector('.disagrees [value=quick_fact][aria-pressed=true]')")
	b.until("document.querySelector('.disagrees') && document.querySelector('.verdict.drop').open")
	b.doubleClick(`.message:has(.forward) [value=not_for_bot]`)
	b.sees("#rates", "hears 0 of 1 requests and mutes 0 of 1")
	if out, err := g.Command("eval").CombinedOutput(); err != nil || !strings.Contains(string(out), "Labelled: 2") {
		t.Errorf("eval: %v\n%s", err, out)
	}

	t.Log("the slider shows what would flip")
	b.keys("#slider", kb.Home)
	b.sees("#flip-count", "At 0%, 1 of 2 recent messages would now pass")
	b.sees("#flips li:has(.better)", markup)
	b.sees(".message.flips", markup)
	b.sees("#rates", "hears 1 of 1")
	b.keys("#slider", kb.End)
	b.sees("#flips", "one fact please")
	b.click("#cancel")
	b.until("!document.querySelector('.flips')")

	t.Log("a try reaches the model and no agent")
	b.keys("#try-text", "a long task"+kb.Enter)
	b.sees("#tried", "Forwarded to main")
	if wakes := agent.Wakes(); len(wakes) != 1 {
		t.Errorf("the agent was woken %d times", len(wakes))
	}

	t.Log("a fail-open says why, and is counted")
	model.Fail(rig.Respond(401, ""))
	say("anyone there")
	b.sees(".verdict.failed_open", "the model refused its key")
	b.sees("#failed_open", "1")
	b.shoot("failing")
	model.Fail(nil)

	t.Log("a long chat can be paged and searched")
	for range 120 {
		tg.Post(rig.Message{From: rig.OtherBot, Text: "filler"})
	}
	say("Ёжик")
	b.sees(".text", "Ёжик")
	b.do(chromedp.Reload())
	b.click("#earlier")
	b.until("document.querySelectorAll('#messages .message').length == 120")
	b.keys("#search", "ежик")
	b.until("document.querySelectorAll('#messages .message').length == 1")
	b.until("document.querySelector('#try-sender [value=\"7\"]')") // who last wrote long ago

	t.Log("a search is live, and what it finds opens in its chat")
	say("ещё ежик")
	b.until("document.querySelectorAll('#messages .message').length == 2")
	b.click("#messages .byline a")
	b.sees("#messages .sought", "Ёжик")
	b.sees(".text", "filler")
	b.click("#latest")
	b.until("!document.querySelector('.sought')")

	t.Log("a message that arrives days late has a heading of its own")
	tg.Post(rig.Message{From: rig.Lera, Text: "late", Time: time.Now().AddDate(0, 0, -3)})
	say("on time")
	b.sees(".text", "on time")
	b.until("document.querySelector('.date + .message:has(+ .date) .text')?.textContent == 'late'")

	t.Log("an old link logs nobody out")
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(g.URL+"/#key=OLD"))
	b.sees(".text", "Ёжик")

	t.Log("the login outlasts a restart, but not a log-out")
	g.Stop()
	b.sees("#trouble", "does not answer")
	g.Start()
	b.do(chromedp.Reload())
	b.sees(".text", "Ёжик")
	other := b.another(g.URL)
	other.sees(".text", "Ёжик")
	other.click("#logout")
	other.sees("#locked", "login link")
	b.until("!document.querySelector('#locked').hidden && !document.body.textContent.includes('Ёжик')")
}

func TestTuningInABrowser(t *testing.T) {
	tg, model, agent, coder := rig.NewTelegram(t), rig.NewModel(t), rig.NewAgent(t), rig.NewAgent(t)
	config := "routes.default = 'main'\n" + passByReplyAlone + "mode = 'shadow'\n" + tg.Config() + model.Config("30s") + agent.Config("main") + coder.Config("coder")
	g, b := rig.Start(t, config), newTab(t)
	wantVerdict := func(m rig.Message, want string) {
		t.Helper()
		if got := g.Verdict(tg.Post(m)).String(); !strings.HasPrefix(got, want) {
			t.Fatalf("%s: %s, want %s", m.Text, got, want)
		}
	}
	wantVerdict(rig.Message{From: rig.Lera, Text: "one fact please"}, "drop mention-only")
	wantVerdict(rig.Message{From: rig.Boris, Text: "lol"}, "drop mention-only")
	b.resize(1280, 800, "light")
	b.do(chromedp.Navigate(loginLink(g)))
	b.sees("#standing", "Shadow mode")

	t.Log("the review queue takes one key or click each, and can undo")
	b.click("[value=review]")
	b.sees("#review .sought", "lol")
	b.keys("[value=review]", "f")
	b.sees("#review .sought", "one fact please")
	b.keys("[value=review]", "uc")
	b.sees("#review .sought", "one fact please")
	b.click("#review-labels [value=quick_fact]")
	b.sees("#review-empty", "Nothing to review")
	b.sees("#rates", "hears 1 of 1 requests and mutes 1 of 1")
	b.click("[value=messages]")

	t.Log("a threshold and a mode apply at once, and outlast a restart")
	b.keys("#slider", kb.End)
	b.click("#apply")
	b.sees("#threshold-overrides", "reply threshold 1 for stub/one")
	b.click("#modes [value=gate]")
	b.sees("#mode-overrides", "mode gate, in place of shadow from config.toml")
	g.Stop()
	g.Start()
	wantVerdict(rig.Message{From: rig.Lera, Text: "a second fact"}, "drop no-reply-needed")
	b.keys("#slider", kb.PageDown+kb.PageDown)
	b.click("#apply-all")
	b.sees("#threshold-overrides", "All chats: reply threshold 0.8")
	b.click("#threshold-overrides button")
	b.sees("#flip-count", "A pass takes 20%")

	t.Log("a decline and a hush are shown, and the hush can be ended")
	agent.Answer(func(rig.Wake) string { return "" })
	wantVerdict(rig.Message{From: rig.Vera, Text: "a third fact"}, "forward")
	b.sees(".pill.declined", "declined")
	agent.Answer(nil)
	wantVerdict(rig.Message{From: rig.Lera, Text: "a fourth fact"}, "forward")
	b.sees(".message.assistant", "Done.")
	wantVerdict(rig.Message{From: rig.Boris, Text: "nobody asked you", ReplyTo: tg.Sent()[0].ID}, "drop hush")
	b.sees("#guesses", "0 answered, 1 declined, 1 hushed")
	b.sees("#standing", "Hushed until")

	t.Log("a route is corrected, and a refused reload is shown")
	b.click(".message:has(.pill.hushed) summary")
	b.keys(".message:has(.pill.hushed) select", "c")
	b.sees(".pill.wanted", "for coder")
	g.Configure(config + "\n[gate]\n")
	g.Signal(syscall.SIGHUP)
	b.sees("#trouble", "The config was not reloaded")
	b.shoot("hushed-desktop")
	b.resize(375, 740, "dark")
	b.shoot("hushed-phone")
	b.click("#unmute")
	b.sees("#standing", "The gate is on")
	wantVerdict(rig.Message{From: rig.Vera, Text: "a fifth fact"}, "route") // as coder now has an example
}

// TestTheExampleChatFitsEveryScreen also takes the picture in the README.
func TestTheExampleChatFitsEveryScreen(t *testing.T) {
	tg := rig.NewTelegram(t)
	g := rig.New(t, "allow = ['*']\n[assistant]\nnames = ['Jarvis', 'Джарвис']\n[chats.'telegram:-1002']\nmode = 'shadow'\n"+tg.Config()+rig.NewAgent(t).Config("main"))
	storeExample(t, g.Dir)
	g.Start()
	b := newTab(t)
	for _, screen := range []struct {
		name          string
		width, height int64
	}{{"desktop", 1280, 800}, {"tablet", 820, 1000}, {"phone", 375, 740}} {
		for scheme, chat := range map[string]string{"light": "telegram:-1001", "dark": "telegram:-1002"} {
			b.resize(screen.width, screen.height, scheme)
			b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(loginLink(g)))
			b.until("document.querySelector('.message') && (location.hash = 'chat=" + chat + "')")
			b.until("document.querySelector('#chat-picker').value == '" + chat + "' && document.querySelector('polyline')")
			b.sees(".text", map[string]string{"light": "Lisbon", "dark": "Казани"}[scheme])
			const fits = "[...document.querySelectorAll('html, #scroller, #review-card, aside')].every(n => n.scrollWidth <= n.clientWidth)"
			b.until(fits)
			if screen.name == "phone" {
				b.until("[...document.querySelectorAll('button, select')].every(n => !n.checkVisibility() || n.offsetHeight >= 44)")
			}
			b.shoot(screen.name + "-" + scheme)
			b.click("[value=review]")
			b.sees("#review-why", "What was it?")
			b.until(fits)
			b.shoot(screen.name + "-" + scheme + "-review")
			if screen.name == "desktop" {
				b.click("[value=messages]")
			} else {
				b.click("[value=tuning]")
			}
			b.keys("#slider", kb.End+kb.PageDown)
			b.sees("#apply", "Apply here")
			b.until(fits)
			b.do(chromedp.Blur(chromedp.CSS("#slider")))
			b.shoot(screen.name + "-" + scheme + "-tuning")
		}
	}
}

// storeExample stores the example chat as of this morning, with builtin's verdicts and most of its labels.
func storeExample(t *testing.T, dir string) {
	ctx, log := t.Context(), slog.New(slog.DiscardHandler)
	cfg, err := config.Load(filepath.Join(dir, "config.toml"))
	check(t, err)
	models := providers.New(log)
	defer models.Close()
	g, err := models.Gate(ctx, cfg, providers.Options{Wait: true})
	check(t, err)
	db, err := store.Open(ctx, cfg.DataDir, log)
	check(t, err)
	defer func() { check(t, db.Close()) }()

	chats := map[string]channels.Chat{
		"family": {Platform: "telegram", ID: "-1001", Title: "Family"},
		"семья":  {Platform: "telegram", ID: "-1002", Title: "Семья"},
	}
	var shift time.Duration
	var seq int64
	records := transcript.ReadFile("../../../../examples/family.jsonl", transcript.Assistant{})
	for step, err := range replay.New(g, func(c channels.Chat) gate.Policy { return cfg.Policy(c) }).Run(ctx, records) {
		check(t, err)
		m, v := step.Message, step.Verdict
		if seq++; seq == 1 {
			shift = time.Since(m.Time).Truncate(time.Hour) - 4*time.Hour
		}
		m.Chat, m.Time = chats[m.Chat.ID], m.Time.Add(shift)
		if !step.Own() && cfg.Policy(m.Chat).Mode == gate.ModeShadow {
			in := step.Input
			in.Policy = cfg.Policy(m.Chat)
			v = g.Judge(ctx, in)
		}
		db.Append(&store.Record{
			Seq: seq, Platform: m.Chat.Platform, Conversation: m.Chat.Key(), Arrived: m.Time, Verdict: v,
			Event: channels.Event{Key: store.MessageKey(m.Chat, m.ID), Message: &m},
		})
		if step.Label != "" && seq%4 != 2 {
			check(t, db.SetLabel(ctx, seq, step.Label, ""))
		}
	}
}
