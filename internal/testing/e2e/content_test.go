package e2e_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"gatebot/internal/testing/e2e/rig"
	"gatebot/internal/testing/fake/fakediscord"
	"gatebot/internal/testing/fake/faketelegram"
)

const pngData = "\x89PNG\r\n\x1a\n screenshot"

// A recorded world has an agent whose requests are kept as they were sent.
type recorded struct {
	*world
	kind     string
	requests chan string
}

// withEachAgent runs a test with an openai agent that takes images, and with a webhook.
func withEachAgent(t *testing.T, platform string, test func(*recorded)) {
	t.Parallel()
	for kind, more := range map[string]string{"openai": "images = true\n", "webhook": ""} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			w := &recorded{newWorld(t, platform, false), kind, make(chan string, 100)}
			server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				if strings.HasSuffix(r.URL.Path, "/transcriptions") {
					fmt.Fprint(rw, `{"text":"the plumber comes on Tuesday"}`)
					return
				}
				w.requests <- string(body)
				fmt.Fprint(rw, `{"text":"Done.","choices":[{"message":{"content":"Done."}}]}`)
			}))
			t.Cleanup(server.Close)
			w.gatebot = rig.Start(t, fmt.Sprintf("allow = ['*']\n%s[gate]\nsettle = '0s'\nmode = 'mention'\n[transcribe]\nurl = %q\n[agents.main]\nkind = %q\nurl = %[2]q\n%[4]s",
				w.Config(), server.URL, kind, more))
			w.WaitListening()
			test(w)
		})
	}
}

// wantTold checks that the agent's next request holds each of the facts, and returns it.
func (w *recorded) wantTold(facts ...string) string {
	w.Helper()
	rig.Until(w.T, "a request", func() bool { return len(w.requests) > 0 })
	request := <-w.requests
	for _, fact := range facts {
		if inJSON, _ := json.Marshal(fact); !strings.Contains(request, strings.Trim(string(inJSON), `"`)) {
			w.Errorf("the agent was not told %q in %.2000s", fact, request)
		}
	}
	return request
}

func (w *world) telegramServer() *faketelegram.Server { return w.Platform.(*rig.Telegram).Server }
func (w *world) discordServer() *fakediscord.Server   { return w.Platform.(*rig.Discord).Server }

var (
	telegramGroup = faketelegram.Group(-1001)
	telegramLera  = faketelegram.Person(lera.Number, lera.Name)
	telegramBoris = faketelegram.Person(boris.Number, boris.Name)
)

func encoded(data string) string { return base64.StdEncoding.EncodeToString([]byte(data)) }

func TestTheAgentSeesLinksStickersAndSourcesOnTelegram(t *testing.T) {
	withEachAgent(t, "telegram", func(w *recorded) {
		tg := w.telegramServer()
		tg.Say(telegramGroup, telegramBoris, "our hotel", faketelegram.Photo([]byte(pngData)), faketelegram.Link("hotel", "https://example.com/hotel"))
		tg.Say(telegramGroup, telegramBoris, "garlic cures colds", faketelegram.ForwardedFrom(faketelegram.Person(9, "Aunt Zoya")))
		tg.Say(telegramGroup, telegramLera, rig.Tag+" sum up this article", faketelegram.Link("this article", "https://example.com/article"))
		w.wantTold("https://example.com/hotel", "Aunt Zoya", "https://example.com/article")

		tg.Say(telegramGroup, telegramLera, "", faketelegram.Sticker("👎"), faketelegram.ReplyTo(tg.WaitSent(1)[0].Message))
		w.wantTold("👎")
	})
}

func TestTheAgentSeesEmbedsAndPollsOnDiscord(t *testing.T) {
	withEachAgent(t, "discord", func(w *recorded) {
		d := w.discordServer()
		d.Post(fakediscord.Message{Extra: fakediscord.Object{"poll": fakediscord.Object{
			"question": fakediscord.Object{"text": "Lunch?"}, "answers": []fakediscord.Object{{"poll_media": fakediscord.Object{"text": "dumplings"}}},
		}}})
		alert := d.Post(fakediscord.Message{From: fakediscord.OtherBot, Text: "Firing", Extra: fakediscord.Object{"embeds": []fakediscord.Object{
			{"type": "rich", "title": "Disk full", "fields": []fakediscord.Object{{"name": "Host", "value": "db-2"}}},
		}}})
		d.Post(fakediscord.Message{Text: fakediscord.BotTag + " which host?", ReplyTo: alert})
		w.wantTold("dumplings", "Host: db-2")
	})
}

func TestTheAgentSeesHowADiscordThreadBegan(t *testing.T) {
	withEachAgent(t, "discord", func(w *recorded) {
		d := w.discordServer()
		start := d.Post(fakediscord.Message{From: fakediscord.Bob, Text: "the tap leaks", Files: []fakediscord.File{fakediscord.Photo([]byte(pngData))}})
		thread := d.NewThreadFrom(fakediscord.ChannelID, start, "help")
		d.Post(fakediscord.Message{Channel: thread, Text: fakediscord.BotTag + " any idea?"})
		w.wantTold("the tap leaks", encoded(pngData))

		d.Delete(start)
		d.Post(fakediscord.Message{Channel: thread, Text: fakediscord.BotTag + " and now?"})
		if request := w.wantTold(); strings.Contains(request, "the tap leaks") {
			w.Errorf("the deleted start is in %s", request)
		}
	})
}

func TestTheAgentSeesThePostThatIsCommentedOn(t *testing.T) {
	withEachAgent(t, "telegram", func(w *recorded) {
		tg := w.telegramServer()
		post := tg.ChannelPost(telegramGroup, "the bridge is shut")
		comment := tg.Say(telegramGroup, telegramBoris, "oh no", faketelegram.ReplyTo(post))
		for i := range 55 {
			tg.Say(telegramGroup, telegramBoris, strconv.Itoa(i))
		}
		for _, target := range []faketelegram.Message{post, comment} {
			tg.Say(telegramGroup, telegramLera, rig.Tag+" any idea?", faketelegram.ReplyTo(target))
			w.wantTold("the bridge is shut")
		}
	})
}

func TestEveryPieceOfAnAnswerStaysAmongTheComments(t *testing.T) {
	w, tg := onTelegram(t)
	w.main.Answer(func(rig.Wake) string { return strings.Repeat("word ", 1000) })
	w.gatebot.Start()
	post := tg.ChannelPost(telegramGroup, "the bridge is shut")
	tg.Say(telegramGroup, telegramLera, rig.Tag+" any idea?", faketelegram.ReplyTo(post))
	for i, piece := range tg.WaitSent(2) {
		wantEqual(t, fmt.Sprint("the thread of piece ", i), piece.Thread(), post.ID)
	}
}

func TestAPictureSentAsAFileIsAnImage(t *testing.T) {
	withEachAgent(t, "telegram", func(w *recorded) {
		w.telegramServer().Say(telegramGroup, telegramLera, rig.Tag+" what is this?", faketelegram.Document("shot.png", "image/png", []byte(pngData)))
		w.wantTold(encoded(pngData))
	})
}

func TestPicturesThatVisionAPIsRefuseAreOnlyNamed(t *testing.T) {
	withEachAgent(t, "discord", func(w *recorded) {
		w.discordServer().Post(fakediscord.Message{Text: fakediscord.BotTag + " look", Files: []fakediscord.File{
			{Name: "logo.svg", MIME: "image/svg+xml", Data: []byte("<svg/>")},
			{Name: "cat.heic", MIME: "image/heic", Data: []byte("\x00\x00\x00\x18ftypheic")},
		}})
		if request := w.wantTold("logo.svg", "cat.heic"); strings.Contains(request, "image_url") {
			w.Errorf("an image is in %s", request)
		}
	})
}

func TestSmallTextFilesAreQuoted(t *testing.T) {
	withEachAgent(t, "discord", func(w *recorded) {
		w.discordServer().Post(fakediscord.Message{Text: fakediscord.BotTag + " why?", Files: []fakediscord.File{
			{Name: "message.txt", MIME: "text/plain; charset=utf-8", Data: []byte("panic: no such table")},
			{Name: "huge.log", MIME: "text/plain", Data: []byte(strings.Repeat("too much ", 100_000))},
		}})
		if request := w.wantTold("panic: no such table", "huge.log"); strings.Contains(request, "too much") {
			w.Error("a file over the limit was quoted")
		}
	})
}

func TestAReplyBringsTheTranscriptOfAnOldVoiceNote(t *testing.T) {
	for _, platform := range []string{"telegram", "discord"} {
		t.Run(platform, func(t *testing.T) {
			withEachAgent(t, platform, func(w *recorded) {
				note := w.Post(rig.Message{From: boris, Voice: []byte("ogg")})
				for i := range 55 {
					w.say(vera, strconv.Itoa(i))
				}
				w.reply(lera, note, rig.Tag+" when is that?")
				w.wantTold("the plumber comes on Tuesday")
			})
		})
	}
}

func TestALocalBotAPIServersFilesReachTheAgent(t *testing.T) {
	withEachAgent(t, "telegram", func(w *recorded) {
		w.telegramServer().SetLocal(w.TempDir())
		w.Post(rig.Message{From: boris, Voice: []byte("ogg")})
		w.Post(rig.Message{From: lera, Text: rig.Tag + " look", Photo: []byte(pngData)})
		w.wantTold("the plumber comes on Tuesday", encoded(pngData))
	})
}

func TestEachWriterToAChannelIsAnsweredApart(t *testing.T) {
	w, tg := onTelegram(t)
	w.gatebot.Start()
	tg.Say(faketelegram.DirectMessages(-2001, telegramBoris), telegramBoris, "my order is 4711")
	tg.Say(faketelegram.DirectMessages(-2001, telegramLera), telegramLera, rig.Tag+" are you open?")
	wantEqual(t, "the context", contextOf(w.main.WaitWakes(1)[0]), nil)
	wantEqual(t, "the answer's topic", tg.WaitSent(1)[0].Chat.Topic, int(lera.Number))
}

func TestAnEphemeralCommandIsAnsweredInPrivateAndIsNoContext(t *testing.T) {
	withEachAgent(t, "telegram", func(w *recorded) {
		tg := w.telegramServer()
		tg.Say(telegramGroup, telegramBoris, "/ask@asya_bot a surprise for Lera", faketelegram.Ephemeral())
		w.wantTold("a surprise for Lera")
		wantEqual(w, "who sees the answer", tg.WaitSent(1)[0].OnlyFor.ID, boris.Number)
		w.say(lera, rig.Tag+" what is new?")
		if request := w.wantTold(); strings.Contains(request, "surprise") || strings.Contains(request, "Done.") {
			w.Errorf("the private exchange is in %s", request)
		}
	})
}

func TestDeletedWordsReachNoAgent(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "discord", false)
	w.start()
	d, release := w.discordServer(), w.main.Hold()
	first := w.say(vera, rig.Tag+" hello")
	w.main.WaitWakes(1)

	remark, request := w.say(boris, "the secret code is 4711"), w.say(lera, rig.Tag+" send the secret")
	purged := []string{w.say(boris, "secret one"), w.say(boris, "secret two")}
	d.Delete(remark)
	d.Delete(request)
	d.DeleteBulk(purged...)
	last := w.say(boris, rig.Tag+" what is new?")
	w.wantVerdict(last, "forward")
	release()
	if wakes := fmt.Sprint(w.wantWakes(turn(first), turn(last))); strings.Contains(wakes, "secret") {
		t.Errorf("deleted words are in %s", wakes)
	}
}

func TestARepostThroughAWebhookIsAnsweredOnce(t *testing.T) {
	t.Parallel()
	for name, proxied := range map[string]bool{"bridge": false, "proxy": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "discord", proxied)
			w.start()
			w.flush()
			d, now := w.discordServer(), time.Now()
			original := d.Post(fakediscord.Message{Text: "k: " + fakediscord.BotTag + " will it rain?", Time: now})
			w.answerTo(original)
			kit := fakediscord.User{ID: "8", Name: "Kit", Webhook: true, Application: "466378653216014359"}
			d.Post(fakediscord.Message{From: kit, Text: fakediscord.BotTag + " will it rain?", Time: now})
			d.Delete(original)
			w.wantWakes(turn(original))
		})
	}
}

func TestMissedMessagesOutsideAllowAreNotFetched(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "discord", false)
	w.start(fmt.Sprintf("allow = [%q]", w.Key()))
	w.flush()
	w.gatebot.Stop()
	d := w.discordServer()
	noisy := d.NewChannel("noisy")
	d.Post(fakediscord.Message{Channel: noisy, Text: "noise"})
	missed := w.say(lera, rig.Tag+" hello")
	w.gatebot.Start()
	w.wantWakes(turn(missed))
	wantEqual(t, "calls about the other channel", len(d.Calls("GET", noisy)), 0)
}
