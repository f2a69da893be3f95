package discord_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"gatebot/channels"
	fake "gatebot/internal/testing/fake/fakediscord"
)

func (r *rig) send(p channels.Post) fake.Sent {
	r.t.Helper()
	id, err := r.Send(r.t.Context(), p)
	sent := r.chat.Sent()
	if err != nil || sent[len(sent)-1].ID != id {
		r.t.Fatalf("Send gave %q, %v; the chat has %+v", id, err, sent)
	}
	last := sent[len(sent)-1]
	last.ID = ""
	return last
}

func TestSend(t *testing.T) {
	r := newRig(t)
	thread := general
	thread.Topic = r.chat.NewThread(fake.ChannelID, "plans")
	asked := r.chat.Post(fake.Message{Channel: thread.Topic, Text: "when?"})
	for _, tt := range []struct {
		post channels.Post
		want fake.Sent
	}{
		{channels.Post{Chat: thread, ReplyTo: asked, Text: "@everyone **now**"}, fake.Sent{Channel: thread.Topic, ReplyTo: asked, Text: "@everyone **now**"}},
		{channels.Post{Chat: general, ReplyTo: "404", Text: "too late"}, fake.Sent{Channel: fake.ChannelID, Text: "too late"}},
		{channels.Post{Chat: general, Plain: true, Text: "# _b https://example.com/a_b"}, fake.Sent{Channel: fake.ChannelID, Text: `\# \_b https://example.com/a_b`}},
		{channels.Post{Chat: channels.Chat{Private: true}, UserID: fake.Bob.ID, Text: "psst"}, fake.Sent{Channel: r.chat.DM(fake.Bob), Text: "psst"}},
	} {
		if got := r.send(tt.post); got != tt.want {
			t.Errorf("got %+v, want %+v", got, tt.want)
		}
	}

	r.chat.Fail(fake.Fault{Status: 400, Code: 160002}) // no right to read the history
	if got := r.send(channels.Post{Chat: thread, ReplyTo: asked, Text: "soon"}); got.ReplyTo != "" {
		t.Errorf("got %+v, want a message that is no reply", got)
	}
	if err := r.Typing(t.Context(), thread); err != nil || len(r.chat.Calls("POST", thread.Topic+"/typing")) != 1 {
		t.Errorf("no typing sign in the thread: %v", err)
	}
}

func TestSendPostsOnceThroughFaults(t *testing.T) {
	r := newRig(t)
	const pause = 300 * time.Millisecond
	r.chat.Fail(fake.Fault{Status: 429, RetryAfter: pause})
	began := time.Now()
	r.send(channels.Post{Chat: general, Text: "one"})
	if waited := time.Since(began); waited < pause {
		t.Errorf("it waited %v after a 429, want %v", waited, pause)
	}

	r.chat.Fail(fake.Fault{Late: true})
	r.chat.Fail(fake.Fault{Status: 502, Late: true})
	post := channels.Post{Chat: general, Text: "two", Key: "turn 7"}
	r.send(post)
	r.open() // a restart
	r.send(post)
	if sent := r.chat.Sent(); len(sent) != 2 {
		t.Errorf("the chat has %+v", sent)
	}
}

func TestSendGivesUp(t *testing.T) {
	r := newRig(t)
	post := channels.Post{Chat: general, Text: "hello"}
	r.chat.Fail(fake.Fault{Status: 403, Code: 50013})
	_, err := r.Send(t.Context(), post)
	wantError(t, err, "Send Messages", fake.ChannelID)

	r.chat.Fail(fake.Fault{Status: 429, RetryAfter: time.Minute})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := r.Send(ctx, post); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestALongAnswerKeepsItsCodeBlocks(t *testing.T) {
	r := newRig(t)
	pieces := r.Split("#### Итог\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```go\n" + strings.Repeat("// #### 🙂 строка\n", 400) + "```")
	if want := "### Итог\n```\na | b\n1 | 2\n```"; !strings.HasPrefix(pieces[0], want) {
		t.Errorf("the answer begins %.80q, want %q", pieces[0], want)
	}
	lines := 0
	for _, piece := range pieces {
		text := r.send(channels.Post{Chat: general, Text: piece}).Text
		if lines += strings.Count(text, "// #### 🙂 строка\n"); strings.Count(text, "```")%2 != 0 {
			t.Errorf("a code block is left open in %q", text)
		}
	}
	if lines != 400 {
		t.Errorf("%d of 400 lines arrived whole", lines)
	}
}
