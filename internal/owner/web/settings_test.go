package web

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

func (s *site) tried(chat string) gate.Reason {
	s.Helper()
	return ask[messageView](s, "POST /api/try", fmt.Sprintf(`{"text":"at 9","chat":%q}`, chat)).Verdict.Reason
}

func TestAThresholdAppliesAtOnceAndCanBeReset(t *testing.T) {
	s := newSite(t) // its model gives 0.4
	s.add(family, "hi", scored(0))
	s.add(work, "hi", scored(0))
	set := func(chat, threshold string) []gate.Reason {
		ask[any](s, "PUT /api/thresholds", fmt.Sprintf(`{"chat":%q,"model":"builtin","reply_threshold":%s}`, chat, threshold))
		return []gate.Reason{s.tried(family.Key()), s.tried(work.Key())}
	}
	const pass, drop = gate.ReasonNeedsReply, gate.ReasonNoReplyNeeded
	s.want(set("", "0.3"), []gate.Reason{pass, drop})
	s.want(set("", "0.6"), []gate.Reason{drop, drop})
	s.want(set(work.Key(), "0.1"), []gate.Reason{drop, pass})
	chats := ask[overview](s, "GET /api/chats", "").Chats
	if text := chats[0].Overrides[0].Text; !strings.HasPrefix(text, "reply threshold 0.1 for builtin, in place of 0.5 from ") {
		t.Errorf("the override reads %q", text)
	}
	s.want(set(work.Key(), "null"), []gate.Reason{drop, drop})
	s.want(set("", "null"), []gate.Reason{pass, drop})
}

func TestAnotherSiteChangesNothing(t *testing.T) {
	s := newSite(t)
	s.add(family, "hi", scored(0))
	before := s.send("GET /api/chats", "").Body.String()
	for route, body := range map[string]string{
		"PUT /api/mode": `{"mode":"off"}`, "PUT /api/thresholds": `{"model":"builtin","reply_threshold":1}`,
		"DELETE /api/mute?chat=telegram:-1": "", "PUT /api/labels/1": `{"agent":"main"}`,
	} {
		s.want(s.send(route, body, "Origin", "https://other.example").Code, 403)
		s.want(s.send(route, body, "Authorization", "").Code, 401)
	}
	s.want(s.send("GET /api/chats", "").Body.String(), before) // which holds the count of all writes
}

func TestARefusedReloadIsShown(t *testing.T) {
	s := newSite(t)
	before := ask[overview](s, "GET /api/chats", "")
	s.reload = &Reload{At: time.Now(), Refusal: errors.New("line 3")}
	after := ask[overview](s, "GET /api/chats", "")
	s.want([]any{after.RefusedReload, after.Revision != before.Revision}, []any{"line 3", true})
}

func TestACorrectedRouteBecomesAnExample(t *testing.T) {
	s := newSite(t)
	seq := s.add(family, "review my branch", scored(0))
	put := func(body string) string {
		ask[any](s, fmt.Sprint("PUT /api/labels/", seq), body)
		m := s.messages("")[0]
		return fmt.Sprintf("%s %s %v", m.Label, m.Agent, s.pipeline.Policy(channels.Chat{}).Agents["main"].Examples)
	}
	s.want(put(`{"agent":"main"}`), "quick_fact main [review my branch]")
	s.want(put(`{"label":"agent_team"}`), "agent_team main [review my branch]")
	s.want(put(`{"agent":""}`), "agent_team  []")
	put(`{"agent":"main"}`)
	s.want(put(`{"label":"not_for_bot"}`), "not_for_bot  []")
}

func TestAChatOfTheVerdictAPIIsSetLikeAnyOther(t *testing.T) {
	s := newSite(t)
	s.add(channels.Chat{Platform: "api", ID: "whatsapp/only-family"}, "hi", scored(0))
	ask[any](s, "PUT /api/mode", `{"chat":"api:whatsapp/only-family","mode":"mention"}`)
	s.want(ask[overview](s, "GET /api/chats", "").Chats[0].Mode, gate.ModeMention)
	s.want(s.tried("api:whatsapp/only-family"), gate.ReasonMentionOnly)
}
