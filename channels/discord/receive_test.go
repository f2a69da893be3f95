package discord_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"gatebot/channels"
	"gatebot/channels/discord"
	fake "gatebot/internal/testing/fake/fakediscord"
)

func TestIdentify(t *testing.T) {
	r := newRig(t)
	r.chat.Fail(fake.Fault{Status: 503, Times: 2})
	me, err := r.Identify(t.Context())
	if want := (channels.Identity{ID: fake.BotID, Name: fake.BotName, Handle: fake.BotHandle}); err != nil || me != want {
		t.Errorf("after an outage got %+v, %v", me, err)
	}

	for _, tt := range []struct{ token, url, want string }{
		{"wrong", r.chat.APIURL, "reset it on the Bot page"},
		{fake.Token + "\nx", r.chat.APIURL, "stray character"},
		{fake.Token, r.chat.APIURL + "/v9", "check discord.api_url"},
		{fake.Token, "127.0.0.1/api", "no HTTP address"},
	} {
		channel, err := discord.New(discord.Config{Token: tt.token, APIURL: tt.url})
		if err == nil {
			_, err = channel.Identify(t.Context())
		}
		wantError(t, err, tt.want)
	}
}

func TestAMissingContentIntentIsExplainedOnce(t *testing.T) {
	r := newRig(t)
	r.chat.DenyIntents(fake.IntentMessageContent)
	r.launch()
	wantError(t, r.failure(), "Message Content intent", "Privileged Gateway Intents")
	if n := len(r.chat.Frames(fake.OpIdentify)); n != 1 || r.logged() != "" {
		t.Errorf("it identified %d times and logged %q", n, r.logged())
	}
}

func TestFatalCloseCodesEndReceive(t *testing.T) {
	for code, want := range map[int]string{4004: "token", 4010: "4010", 4011: "sharding", 4012: "4012", 4013: "4013", 4014: "intent"} {
		t.Run(fmt.Sprint(code), func(t *testing.T) {
			r := newRig(t).start()
			r.chat.CloseGateway(code)
			wantError(t, r.failure(), want)
			if n := len(r.chat.Frames(fake.OpIdentify)) + len(r.chat.Frames(fake.OpResume)); n != 1 {
				t.Errorf("it logged in %d times", n)
			}
		})
	}
}

func TestABrokenSocketIsResumed(t *testing.T) {
	for name, fault := range map[string]func(*fake.Server){
		"cut":    (*fake.Server).Cut,
		"op 7":   (*fake.Server).AskReconnect,
		"silent": (*fake.Server).Stall,
		"4000":   func(s *fake.Server) { s.CloseGateway(4000) },
		"1011":   func(s *fake.Server) { s.CloseGateway(1011) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			if name == "silent" {
				r.chat.SetHeartbeat(300 * time.Millisecond)
			}
			r.start()
			fault(r.chat)
			// Only a resume can bring the reaction.
			r.chat.React(fake.Bob, r.chat.Say(fake.Alice, "during"), "👍")
			r.want("during")
			if e := r.next(); e.Kind != "MESSAGE_REACTION_ADD" {
				t.Errorf("got %s, want the reaction", e.Kind)
			}
		})
	}
}

func TestAnOutageIsReportedUntilItEnds(t *testing.T) {
	r := newRig(t).start()
	r.chat.SetDown(true)
	r.chat.Say(fake.Alice, "during")
	r.until("a problem", func() bool { return r.Problem() != nil })
	r.chat.SetDown(false)
	r.want("during")
	r.until("the problem to end", func() bool { return r.Problem() == nil })
	if n := strings.Count(r.logged(), "level=WARN"); n != 1 {
		t.Errorf("want one warning, got:\n%s", r.logged())
	}
}

func TestALostSessionIsBackfilled(t *testing.T) {
	for name, fault := range map[string]func(*fake.Server){
		"op 9": (*fake.Server).InvalidateSessions,
		"4007": func(s *fake.Server) { s.CloseGateway(4007) },
		"4009": func(s *fake.Server) { s.CloseGateway(4009) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t).start()
			r.chat.Say(fake.Alice, "before")
			r.want("before")
			fault(r.chat)
			r.chat.Say(fake.Alice, "during")
			r.chat.WaitFrames(fake.OpIdentify, 2)
			r.chat.Say(fake.Alice, "after")
			r.want("during", "after")
		})
	}
}

func TestAFirstStartFetchesNoHistory(t *testing.T) {
	r := newRig(t)
	r.chat.Say(fake.Alice, "long ago")
	r.cursor = "{torn"
	r.launch()
	r.until("a new cursor", func() bool { return r.saved() != "{torn" })
	r.stop()
	r.chat.Say(fake.Alice, "missed")
	r.launch()
	r.want("missed")
	if !strings.Contains(r.logged(), "cursor is unreadable") {
		t.Errorf("the log has %q", r.logged())
	}
}

func TestARestartFetchesWhatWasMissed(t *testing.T) {
	r := newRig(t).start()
	dm := r.chat.DM(fake.Bob)
	r.chat.Post(fake.Message{Channel: dm, Text: "before"})
	r.want("before")
	r.stop()

	thread, hidden := r.chat.NewThread(fake.ChannelID, "plans"), r.chat.NewChannel("hidden")
	r.chat.Post(fake.Message{Channel: hidden})
	r.chat.Fail(fake.Fault{Path: hidden, Status: 403, Code: 50001, Times: -1})
	r.chat.Fail(fake.Fault{Path: thread, Status: 429, RetryAfter: 50 * time.Millisecond})
	const each = 230 // more than two pages
	then := time.Now().Add(-time.Hour).Truncate(time.Second)
	for i := range each {
		for _, channel := range []string{fake.ChannelID, thread, dm} {
			r.chat.Post(fake.Message{Channel: channel, Text: fmt.Sprint(i), Time: then})
		}
	}
	r.launch()
	got := map[string]int{}
	for range 3 * each {
		m := r.next().Message
		if m.Text != fmt.Sprint(got[m.Chat.Key()]) || !m.Time.Equal(then) || m.Chat.Private != (m.Chat.ID == dm) {
			t.Fatalf("after %v came %+v", got, m)
		}
		got[m.Chat.Key()]++
	}
	if got[general.Key()+"/"+thread] != each {
		t.Errorf("the messages came from %v", got)
	}
	r.chat.Say(fake.Alice, "live")
	r.want("live")
}

func TestAGapStaysOpenUntilItIsFetched(t *testing.T) {
	r := newRig(t).start()
	r.stop()
	r.chat.Say(fake.Alice, "missed")
	r.chat.Fail(fake.Fault{Method: "GET", Path: "/messages", Status: 429, RetryAfter: time.Hour, Times: -1})
	r.chat.SetHeartbeat(100 * time.Millisecond)
	r.launch()
	r.chat.WaitCalls("GET", "/messages", 1)
	r.chat.Say(fake.Alice, "live")
	r.want("live")
	// An answered heartbeat is what would move the cursor past both.
	r.chat.WaitFrames(fake.OpHeartbeat, len(r.chat.Frames(fake.OpHeartbeat))+3)
	r.stop()
	r.chat.Heal()
	r.launch()
	r.want("missed")
}

func TestWhatIsNotAcceptedComesAgain(t *testing.T) {
	r := newRig(t).start()
	r.stop()
	r.chat.Say(fake.Alice, "hello")
	full := errors.New("the disk is full")
	err := r.Receive(t.Context(), r.saved(), func(ctx context.Context, b channels.Batch) error {
		if len(b.Events) > 0 {
			return full
		}
		return r.accept(ctx, b)
	})
	if !errors.Is(err, full) {
		t.Errorf("Receive returned %v", err)
	}
	r.launch()
	r.want("hello")
}
