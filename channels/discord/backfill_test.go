package discord_test

import (
	"fmt"
	"testing"
	"time"

	"gatebot/channels"
	fake "gatebot/internal/testing/fake/fakediscord"
)

func TestOnlyAllowedChannelsAreBackfilled(t *testing.T) {
	r := newRig(t).start()
	r.stop()
	noisy := r.chat.NewChannel("noisy")
	r.chat.Post(fake.Message{Channel: noisy, Text: "noise"})
	r.chat.Post(fake.Message{Channel: r.chat.NewThread(fake.ChannelID, "plans"), Text: "missed"})
	r.open()
	r.BackfillOnly(func(chat channels.Chat) bool { return chat.ID == fake.ChannelID })
	before := r.saved()
	r.run()
	r.want("missed")
	r.until("the gap to close", func() bool { return r.saved() != before })
	if calls := r.chat.Calls("GET", noisy); len(calls) > 0 {
		t.Errorf("it fetched %v", calls)
	}
}

func TestALiveMessageWaitsOnlyForItsOwnChannel(t *testing.T) {
	r := newRig(t).start()
	r.stop()
	slow := r.chat.NewChannel("slow")
	var missed []string
	for i := range 150 {
		missed = append(missed, fmt.Sprint(i))
		r.chat.Post(fake.Message{Channel: slow, Text: missed[i]})
	}
	r.chat.Fail(fake.Fault{Path: slow, Status: 429, RetryAfter: 50 * time.Millisecond, Times: -1})
	r.launch()
	r.chat.WaitFrames(fake.OpIdentify, 2)
	r.chat.Post(fake.Message{Channel: slow, Text: "behind them"})
	r.chat.Say(fake.Alice, "elsewhere")
	r.want("elsewhere")
	if log := r.logged(); log != "" {
		t.Errorf("it came only once the history was given up: %s", log)
	}
	r.chat.Heal()
	r.want(append(missed, "behind them")...)
}
