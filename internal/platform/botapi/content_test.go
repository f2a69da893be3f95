package botapi

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gatebot/channels"
)

func TestAllThatAMessageShowsIsRead(t *testing.T) {
	const (
		linked = `[{"type":"text_link","offset":3,"length":4,"url":"https://example.com/a"}]`
		news   = `{"id":-9,"type":"channel","title":"News","username":"news"}`
	)
	links := []channels.Link{{Text: "this", URL: "https://example.com/a"}}
	type read = channels.Message
	for name, tt := range map[string]struct {
		fields string
		want   read
	}{
		"linked words":   {`"text":"😀 this","entities":` + linked, read{Text: "😀 this", Links: links}},
		"linked caption": {`"caption":"😀 this","caption_entities":` + linked, read{Text: "😀 this", Links: links}},
		"linked rich text": {
			`"rich_message":{"blocks":[{"text":["see ",{"type":"url","text":"this","url":"https://example.com/a"}]}]}`,
			read{Text: "see this", Links: links},
		},
		"link button": {
			`"text":"hi","reply_markup":{"inline_keyboard":[[{"text":"ok","callback_data":"1"},{"text":"this","url":"https://example.com/a"}]]}`,
			read{Text: "hi", Links: links},
		},
		"preview of no link in the text": {
			`"text":"hi","link_preview_options":{"url":"https://example.com/b"}`,
			read{Text: "hi", Links: []channels.Link{{URL: "https://example.com/b"}}},
		},
		"preview of a link in the text": {
			`"text":"https://example.com/b","link_preview_options":{"url":"https://example.com/b"}`, read{Text: "https://example.com/b"},
		},
		"reply to a forward with a link": {
			`"text":"true?","reply_to_message":{"message_id":6,"text":"😀 this","entities":` + linked + `,"forward_origin":{"chat":` + news + `}}`,
			read{Text: "true?", ReplyTo: &channels.Quote{ID: "6", Text: "😀 this", Links: links, Forwarded: true, ForwardedFrom: "News (@news)"}},
		},
		"reply to a poll in a channel": {
			`"text":"which?","external_reply":{"origin":{"chat":` + news + `},"poll":{"question":"Tea?","options":[{"text":"yes","voter_count":2}]}}`,
			read{Text: "which?", ReplyTo: &channels.Quote{Sender: channels.Sender{ID: "-9", Name: "News", Handle: "news"}, Text: "[poll] Tea?\n- yes (votes: 2)"}},
		},
		"reply to a comment": {
			`"message_thread_id":5,"text":"why?","reply_to_message":{"message_id":6,"text":"no"}`,
			read{Text: "why?", ReplyTo: &channels.Quote{ID: "6", Text: "no"}, ThreadStart: &channels.Quote{ID: "5"}},
		},
		"forward of a person":        {`"text":"hi","forward_origin":{"sender_user":{"id":8,"first_name":"Oleg"}}`, read{Text: "hi", Forwarded: true, ForwardedFrom: "Oleg"}},
		"forward of a hidden person": {`"text":"hi","forward_origin":{"sender_user_name":"Oleg"}`, read{Text: "hi", Forwarded: true, ForwardedFrom: "Oleg"}},
		"forward of a group":         {`"text":"hi","forward_origin":{"sender_chat":{"id":-8,"title":"School"}}`, read{Text: "hi", Forwarded: true, ForwardedFrom: "School"}},
		"channel's post":             {`"text":"hi","is_automatic_forward":true,"sender_chat":` + news, read{Text: "hi", Forwarded: true, ForwardedFrom: "News (@news)"}},
		"shared story":               {`"story":{"id":1,"chat":{"id":8,"first_name":"Oleg"}}`, read{Forwarded: true, ForwardedFrom: "Oleg"}},
		"sticker":                    {`"sticker":{"file_id":"s","emoji":"👎"}`, read{Media: []channels.Media{{Kind: channels.Sticker, Ref: "s", Emoji: "👎"}}}},
		"checklist": {
			`"checklist":{"title":"Shop","tasks":[{"text":"milk","completion_date":5},{"text":"eggs"}]}`, read{Text: "[checklist] Shop\n- milk (done)\n- eggs"},
		},
	} {
		e, _, err := ParseUpdate(update(KindMessage, tt.fields), me)
		if diff := cmp.Diff(&tt.want, e.Message, cmpopts.IgnoreFields(read{}, "Chat", "ID", "Time", "Sender")); diff != "" || err != nil {
			t.Errorf("%s: error %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestEachWriterToAChannelHasAConversation(t *testing.T) {
	e, _, _ := ParseUpdate(update(KindMessage, `"text":"hi","direct_messages_topic":{"topic_id":7000000001}`), me)
	if chat := e.Message.Chat; chat.Key() != "telegram:-1/7000000001" || !chat.DirectMessages {
		t.Errorf("got %+v", chat)
	}
}

func TestEphemeralMessagesHaveIDsOfTheirOwn(t *testing.T) {
	ids := map[string]bool{}
	for _, fields := range []string{`"date":1`, `"date":2`, `"date":2,"from":{"id":8}`} {
		e, _, _ := ParseUpdate(update(KindMessage, `"message_id":0,"ephemeral_message_id":3,"text":"/ask",`+fields), me)
		if m := e.Message; !m.Ephemeral || EphemeralID(m.ID) != 3 || ids[m.ID] {
			t.Errorf("after %v got %+v", ids, m)
		}
		ids[e.Message.ID] = true
	}
	if n := EphemeralID("3"); n != 0 {
		t.Errorf("an ordinary id gave %d", n)
	}
}

func TestAMoveOfALiveLocationIsNoMessage(t *testing.T) {
	e, _, _ := ParseUpdate(update(KindEdit, `"location":{"latitude":1,"longitude":2,"live_period":900}`), me)
	if e.Message != nil || e.Chat != group || e.UserID != "7" {
		t.Errorf("got %+v", e)
	}
}

func TestOnlyAnAddedEmojiIsAReaction(t *testing.T) {
	const up, down = `{"type":"emoji","emoji":"👍"}`, `{"type":"emoji","emoji":"👎"}`
	by := func(s channels.Sender) *channels.Reaction {
		return &channels.Reaction{MessageID: "9", Emoji: "👎", Sender: s}
	}
	for fields, want := range map[string]*channels.Reaction{
		`"user":{"id":7},"old_reaction":[` + up + `],"new_reaction":[` + up + `,` + down + `]`: by(channels.Sender{ID: "7"}),
		`"actor_chat":{"id":-1,"title":"Family"},"new_reaction":[` + down + `]`:                by(channels.Sender{ID: "-1", Name: "Family"}),
		`"user":{"id":7},"old_reaction":[` + down + `],"new_reaction":[]`:                      nil,
		`"user":{"id":7},"new_reaction":[{"type":"paid"}]`:                                     nil,
		`"user":{"id":42},"new_reaction":[` + down + `]`:                                       nil,
	} {
		e, _, _ := ParseUpdate(update(KindReaction, fields), me)
		if diff := cmp.Diff(want, e.Reaction); diff != "" || e.About != "9" {
			t.Errorf("%s: about %q (-want +got):\n%s", fields, e.About, diff)
		}
	}
}

func TestATestEnvironmentTokenIsScrubbed(t *testing.T) {
	api, err := NewEndpoint("1:hush/test", "")
	if err != nil {
		t.Fatal(err)
	}
	if text := api.Scrub(errors.New("GET /bot1:hush")).Error(); strings.Contains(text, "hush") {
		t.Error(text)
	}
}
