package telegram

import (
	"slices"
	"strconv"
	"testing"

	fake "gatebot/internal/testing/fake/faketelegram"
)

func TestReactionsGoBothWays(t *testing.T) {
	r := newRig(t)
	next := r.receive()
	r.tg.WaitAllowed("callback_query") // the default set is kept
	said := r.tg.Say(family, lera, "hi")
	id := next().Message.ID
	r.tg.React(said, lera, "👎")
	if got := next().Reaction; got == nil || got.MessageID != id || got.Emoji != "👎" || got.Sender.Name != "Lera" {
		t.Errorf("got %+v", got)
	}
	if err := r.React(t.Context(), toChat, id, "👌"); err != nil {
		t.Fatal(err)
	}
	if got := r.tg.Reactions(); !slices.Equal(got, []fake.Reaction{{Chat: family.ID, Message: said.ID, Emoji: "👌"}}) {
		t.Errorf("the bot's reactions are %v", got)
	}
	if r.React(t.Context(), toChat, strconv.Itoa(said.ID), "🤐") == nil {
		t.Error("an emoji that Telegram refuses gave no error")
	}
}

func TestTheLastSubscriptionIsKeptAndGainsReactions(t *testing.T) {
	r := newRig(t)
	r.kinds = []string{"chat_member"} // as an assistant left it
	if _, err := r.poll(t.Context(), 0, 0); err != nil {
		t.Fatal(err)
	}
	r.Subscribe(nil)
	r.receive()
	const want = `["chat_member","edited_message","message","message_reaction"]`
	if got := r.tg.WaitCalls("getUpdates", 2)[1].Params["allowed_updates"]; got != want {
		t.Errorf("it asked for %s", got)
	}
}
