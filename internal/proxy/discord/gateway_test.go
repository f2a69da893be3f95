package discord

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"

	"gatebot/internal/platform/discordapi"
	"gatebot/internal/proxy"
	fake "gatebot/internal/testing/fake/fakediscord"
)

func TestTheBacklogComesOnceAndInOrder(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	const n = 3 * window
	for i := range n {
		r.chat.Say(fake.Alice, fmt.Sprint(i))
	}
	a := r.connect(usual)
	for i := range n {
		a.hear(fmt.Sprint(i))
	}
	go func() { _, _ = a.read() }() // answers the last ping
	r.waitConfirmed(n)

	next := r.connect(usual)
	r.chat.Say(fake.Alice, "new")
	next.hear("new")
}

func TestWhatIsUnconfirmedComesAgain(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	a := r.connect(usual)
	r.chat.Say(fake.Alice, "one")
	a.silent = true
	a.hear("one")
	a.beat(a.seq) // does for a client that answers no pings
	r.waitConfirmed(1)
	r.chat.React(fake.Bob, r.chat.Say(fake.Alice, "two"), "👍") // skipped, but not before its turn
	a.hear("two")
	a.beat(99) // an earlier session's number
	a.conn.Close()
	r.connect(usual).hear("two")
}

func TestAHeartbeatIsNotAnsweredBeforeTheClientHasNotedIt(t *testing.T) {
	a := newRig(t, proxy.MarkHidden).connect(usual)
	start := time.Now()
	if a.beat(a.seq); time.Since(start) < ackDelay {
		t.Errorf("the answer came after %v", time.Since(start))
	}
}

func TestResume(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	a := r.connect(usual)
	a.silent = true
	r.chat.Say(fake.Alice, "read")
	r.chat.Say(fake.Alice, "lost on the way")
	a.hear("read")
	a.hear("lost on the way")
	a.conn.Close()
	r.chat.NewChannel("news")
	r.chat.Say(fake.Alice, "hide")
	r.chat.Say(fake.Alice, "slow")
	r.waitQueued(3)

	a = r.resume(a.session, a.seq-1)
	a.hear("lost on the way")
	a.want("CHANNEL_CREATE")
	a.want("RESUMED")
	r.change(func() { r.released = true })
	a.hear("slow")

	r.resume(a.session, a.seq+1).wantClose(discordapi.CloseBadSeq)
	stranger := r.resume("from before a restart", 0)
	stranger.wantOp(discordapi.OpInvalidSession)
	stranger.identify(usual)
	a.wantClose(discordapi.CloseTimedOut)
}

func TestWhatIsErasedWhileTheSocketIsGoneIsNotResumed(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	a := r.connect(usual)
	a.conn.Close()
	r.proxy.running.Wait()
	r.chat.Say(fake.Alice, "erased")
	r.chat.Say(fake.Alice, "kept")
	r.waitQueued(2)
	r.Confirm(1)
	a = r.resume(a.session, a.seq)
	a.want("RESUMED")
	a.hear("kept")
}

func TestANormalCloseEndsTheSession(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	a := r.connect(usual)
	r.must(a.conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")))
	a.wantClose(websocket.CloseNormalClosure)
	r.proxy.running.Wait()
	r.resume(a.session, a.seq).wantOp(discordapi.OpInvalidSession)
}

func TestASessionLeftTooLongIsDroppedWithNoMessageLost(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	a := r.connect(usual | discordgo.IntentGuildMessageTyping)
	a.conn.Close()
	r.chat.Say(fake.Alice, "one")
	for range maxUnacked + 1 {
		r.chat.Dispatch("TYPING_START", fake.Object{"guild_id": fake.GuildID})
	}
	r.chat.Say(fake.Alice, "two")
	r.waitQueued(2)
	a = r.resume(a.session, 0)
	a.wantOp(discordapi.OpInvalidSession)
	a.identify(usual).hear("one")
	a.hear("two")
}

func TestNothingLiveWaitsForADecision(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	a := r.connect(usual)
	r.chat.Say(fake.Alice, "slow")
	r.chat.Interact(fake.Bob, "status")
	a.want("INTERACTION_CREATE")
	a.beat(a.seq)

	r.change(func() { r.released = true })
	a.hear("slow")
	r.change(func() { r.forbidden = true })
	r.chat.Interact(fake.Bob, "status")
	r.chat.NewChannel("news")
	a.want("CHANNEL_CREATE")
}

func TestIntentsAreHonoured(t *testing.T) {
	t.Parallel()
	r := newRig(t, proxy.MarkHidden)
	a := r.connect(discordgo.IntentGuilds | discordgo.IntentGuildMessages)
	r.chat.Dispatch("TYPING_START", fake.Object{"guild_id": fake.GuildID})
	r.chat.Post(fake.Message{Channel: r.chat.DM(fake.Bob), Text: "private"})
	secret := r.chat.Post(fake.Message{Text: "secret", Files: []fake.File{fake.Photo(nil)}})
	r.chat.React(fake.Bob, secret, "👍")
	r.chat.Post(fake.Message{Text: "secret too", ReplyTo: secret})
	r.chat.Say(fake.Alice, "wake")
	for range 2 {
		if m := string(marshal(a.hear(""))); strings.Contains(m, "secret") || strings.Contains(m, "photo") {
			t.Errorf("without the content intent it got %s", m)
		}
	}
	a.hear("wake")
	if n := len(r.chat.Frames(fake.OpIdentify)); n != 1 {
		t.Errorf("Discord saw %d sessions, want 1", n)
	}

	a.conn.Close()
	r.Confirm(5)
	a = r.connect(usual | discordgo.IntentGuildMembers)
	r.chat.Dispatch("GUILD_MEMBER_ADD", fake.Object{"guild_id": fake.GuildID, "user": fake.Object{"id": "7"}})
	a.want("GUILD_MEMBER_ADD")
	a.send(discordapi.OpRequestMembers, fake.Object{"guild_id": fake.GuildID, "nonce": "n1"})
	if chunk := a.want("GUILD_MEMBERS_CHUNK"); chunk.text("nonce") != "n1" {
		t.Errorf("got the chunk %s", marshal(chunk))
	}
}

func TestAWiderSessionWaitsOutDiscordsLimit(t *testing.T) {
	t.Parallel()
	r := newRig(t, proxy.MarkHidden)
	r.connect(usual | discordgo.IntentGuildMembers)
	identifies := r.chat.WaitFrames(fake.OpIdentify, 2)
	if gap := identifies[1].Time.Sub(identifies[0].Time); gap < 5*time.Second {
		t.Errorf("Discord got a second Identify after %v", gap)
	}
}

func TestRefusedIntentsCostOnlyTheAssistant(t *testing.T) {
	t.Parallel()
	r := newRig(t, proxy.MarkHidden)
	r.chat.DenyIntents(fake.IntentPresences)
	for intents, code := range map[discordapi.Intents]int{discordgo.IntentGuildPresences: 4014, 1 << 30: 4013} {
		a := r.dial()
		a.send(discordapi.OpIdentify, fake.Object{"token": fake.Token, "intents": usual | intents})
		a.wantClose(code)
	}
	r.chat.WaitFrames(fake.OpIdentify, 3)
	r.chat.Say(fake.Alice, "still here")
	r.waitQueued(1)
	r.connect(usual).hear("still here")
}

func TestPresenceOutlivesDiscordsSession(t *testing.T) {
	t.Parallel()
	r := newRig(t, proxy.MarkHidden)
	r.dial().send(discordapi.OpIdentify, fake.Object{
		"token": fake.Token, "intents": usual, "presence": fake.Object{"status": "idle", "game": fake.Object{"name": "go"}},
	})
	r.chat.WaitFrames(fake.OpPresence, 1)
	r.chat.InvalidateSessions()
	for _, f := range r.chat.WaitFrames(fake.OpPresence, 2) {
		if want := `{"activities":[{"name":"go"}],"afk":false,"since":null,"status":"idle"}`; string(f.Data) != want {
			t.Errorf("Discord got %s, want %s", f.Data, want)
		}
	}
}

func TestRequestsReachDiscord(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	a := r.connect(usual)
	for _, op := range []int{4, 31, 43} { // join a voice channel, list sounds, describe channels
		a.send(discordapi.Op(op), fake.Object{"guild_id": fake.GuildID})
		a.beat(a.seq)
		r.chat.WaitFrames(op, 1)
	}
}

func TestDiscordsFaults(t *testing.T) {
	t.Parallel()
	r := newRig(t, proxy.MarkHidden)
	a := r.connect(usual)
	r.chat.Cut()
	r.chat.Say(fake.Alice, "resumed")
	a.hear("resumed")

	r.chat.InvalidateSessions()
	r.chat.Say(fake.Alice, "fetched")
	a.wantClose(discordapi.CloseTimedOut)
	a = r.connect(usual)
	if m := a.hear("fetched"); m.text("guild_id") != fake.GuildID || !strings.Contains(string(m["member"]), fake.TeamRoleID) {
		t.Errorf("a message from the history came as %s", marshal(m))
	}

	r.chat.CloseGateway(discordapi.CloseBadToken)
	a.wantClose(discordapi.CloseBadToken)
}

func TestCloseWaitsForTheLastConfirmation(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	a := r.connect(usual)
	r.chat.Say(fake.Alice, "last")
	a.hear("last")
	closed := make(chan int64)
	go func() {
		r.proxy.Close()
		r.change(func() { closed <- r.confirmed })
	}()
	<-r.proxy.open.Done()
	a.wantClose(discordapi.CloseTimedOut)
	if confirmed := <-closed; confirmed != 1 {
		t.Errorf("Close returned with %d confirmed, want 1", confirmed)
	}
}

func TestBadFramesGetDiscordsCodes(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	identify := `{"op":2,"d":{"token":"` + fake.Token + `"`
	for frame, code := range map[string]int{
		`{"op":5}`: 4001, `{`: 4002, `{"op":2,"d":7}`: 4002, `{"op":1,"d":"` + strings.Repeat("x", 5000) + `"}`: 4002,
		`{"op":3,"d":{}}`: 4003, `{"op":2,"d":{"token":"x","intents":1}}`: 4004, `{"op":6,"d":{}}`: 4004,
		identify + `,"intents":1,"shard":[0,2]}}`: 4010, identify + `}}`: 4013,
	} {
		a := r.dial()
		r.must(a.conn.WriteMessage(websocket.TextMessage, []byte(frame)))
		a.wantClose(code)
	}
	a := r.connect(usual)
	a.send(discordapi.OpIdentify, fake.Object{"token": fake.Token, "intents": usual})
	a.wantClose(discordapi.CloseIdentifiedTwice)
}

func TestALateAssistantLearnsTheServerAsItIsNow(t *testing.T) {
	r := newRig(t, proxy.MarkHidden)
	in := func(kind string, e fake.Object) {
		e["guild_id"] = fake.GuildID
		r.chat.Dispatch(kind, e)
	}
	news := r.chat.NewChannel("news")
	r.chat.NewThread(news, "plans")
	in("CHANNEL_UPDATE", fake.Object{"id": news, "name": "olds"})
	in("CHANNEL_PINS_UPDATE", fake.Object{"channel_id": news})
	in("CHANNEL_INFO", fake.Object{"channels": []fake.Object{{"id": news}}})
	in("CHANNEL_DELETE", fake.Object{"id": fake.ChannelID})
	in("GUILD_ROLE_CREATE", fake.Object{"role": fake.Object{"id": "99", "name": "guests"}})
	in("GUILD_ROLE_DELETE", fake.Object{"role_id": fake.TeamRoleID})
	in("GUILD_UPDATE", fake.Object{"id": fake.GuildID, "name": "Dacha"})
	in("GUILD_EMOJIS_UPDATE", fake.Object{"emojis": []fake.Object{{"name": "wave"}}})
	in("VOICE_STATE_UPDATE", fake.Object{"user_id": "7", "channel_id": news})
	in("VOICE_STATE_UPDATE", fake.Object{"user_id": "8", "channel_id": news})
	in("VOICE_STATE_UPDATE", fake.Object{"user_id": "7", "channel_id": nil})
	r.chat.Post(fake.Message{Channel: news})
	r.waitQueued(1)

	g := r.connect(usual | discordgo.IntentGuildVoiceStates).guild
	got := []string{g.text("name"), column(g.list("voice_states"), "user_id")}
	for _, list := range []string{"channels", "threads", "roles", "emojis"} {
		got = append(got, column(g.list(list), "name"))
	}
	if got, want := strings.Join(got, "; "), "Dacha; 8; olds; plans; @everyone Ася guests; wave"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
