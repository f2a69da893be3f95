package web

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/offline/transcript"
)

var (
	direct      = gate.Verdict{Action: gate.Forward, Reason: gate.ReasonDirect, Agent: "main"}
	droppedEdit = gate.Verdict{Action: gate.Drop, Reason: gate.ReasonEdit}
)

func editOf(seq int64) func(*channels.Message) {
	return func(m *channels.Message) { m.ID, m.Edited = fmt.Sprint(seq), time.Now() }
}

func fromBoris(m *channels.Message) { m.Sender = channels.Sender{ID: "3", Name: "Boris"} }

func ended(v gate.Verdict, outcome gate.Outcome) gate.Verdict {
	v.Outcome = outcome
	return v
}

func (s *site) rows(query string) (rows []string) {
	for _, m := range s.messages(query) {
		rows = append(rows, fmt.Sprint(m.Text, ": ", m.Verdict.Reason, " ", m.Label))
	}
	return rows
}

func TestAnEditedMessageIsOneRowWithOneLabel(t *testing.T) {
	s := newSite(t)
	typo, unnamed := s.add(family, "how lnog", scored(0.9)), s.add(family, "hello", scored(0))
	s.label(typo, gate.AgentTeam)
	s.label(unnamed, gate.NotForBot)
	s.add(family, "how lng", droppedEdit, editOf(typo))
	s.label(s.add(family, "how long", droppedEdit, editOf(typo)), gate.QuickFact)
	named := s.add(family, "Jarvis, helo", direct, editOf(unnamed))
	s.add(family, "Jarvis, hello", droppedEdit, editOf(unnamed))
	s.want(s.rows(""), []string{"how long: needs-reply quick_fact", "Jarvis, hello: direct not_for_bot"})

	s.label(named, gate.QuickFact)
	var labelled []string
	for rec, err := range transcript.StoredLabels(t.Context(), s.db.Reader) {
		check(t, err)
		labelled = append(labelled, fmt.Sprint(rec.Message.Text, " ", rec.Message.Edited.IsZero(), " ", len(rec.Context)))
	}
	s.want(labelled, []string{"how long true 0", "Jarvis, hello true 1"})
}

func TestSearchTakesWordsAsPeopleTypeThem(t *testing.T) {
	s := newSite(t)
	sought := s.add(family, "What’s the time to roast a chicken — «в духовке» at the café?", scored(0))
	for i := range 5200 {
		if s.add(family, "filler", scored(0)); i%200 == 0 {
			check(t, s.db.Sync(t.Context())) // one commit of all could pass for a hanging disk
		}
	}
	for search, want := range map[string]int{"what's": 1, "whats": 1, "chicken  ROAST": 1, `"в духовке" - cafe`: 1, "lera roast": 1, "roast duck": 0} {
		if got := s.messages("q=" + url.QueryEscape(search)); len(got) != want {
			t.Errorf("%s: found %d", search, len(got))
		}
	}
	around := s.messages(fmt.Sprint("chat=telegram:-1&around=", sought))
	s.want([]any{around[0].Seq, len(around)}, []any{sought, pageSize / 2})
}

func TestFiltersFindWhatGotNoAnswer(t *testing.T) {
	s := newSite(t)
	hushed := ended(scored(1), gate.Answered)
	hushed.Hushed = true
	s.add(family, "a", ended(scored(1), gate.Declined))
	s.add(family, "b", ended(direct, gate.Failed))
	s.add(family, "c", hushed)
	s.add(family, "d", gate.Verdict{Action: gate.Drop, Reason: gate.ReasonPickedUp})
	s.add(family, "e", gate.Verdict{Action: gate.Drop, Reason: gate.ReasonNotConfirmed})
	for show, want := range map[string]string{
		"declined": "a: needs-reply ", "failed": "b: direct ", "hushed": "c: needs-reply ", "held": "d: picked-up ", "not-confirmed": "e: not-confirmed ",
	} {
		s.want(s.rows("show="+show), []string{want})
	}
	s.want(s.messages("")[0].Silence, "The agent was not addressed and had nothing to add, so nothing was posted.")
}

func TestAVerdictShowsTheThresholdOfItsTime(t *testing.T) {
	s := newSite(t)
	v := scored(0.3)
	v.Limits = &gate.Limits{Thresholds: gate.Thresholds{Reply: 0.25, NotForBot: 0.9}}
	s.add(work, "would be dropped now", v)
	s.want(s.messages("")[0].Verdict.Threshold, 0.25)
}

func TestTryKeepsASenderWhoWroteLongAgo(t *testing.T) {
	s := newSite(t)
	s.add(family, "hi", scored(0), fromBoris)
	for range 200 {
		s.add(family, "filler", scored(0))
	}
	s.want(ask[[]senderView](s, "GET /api/senders?chat=telegram:-1", ""), []senderView{{"3", "Boris"}, {"1", "Lera"}})
	s.want(ask[messageView](s, "POST /api/try", `{"text":"hi","chat":"telegram:-1","sender":"3"}`).Sender, "Boris")
}

func TestTheReviewQueuePutsTheMostTellingFirst(t *testing.T) {
	s := newSite(t)
	hushed := ended(scored(0.99), gate.Answered)
	hushed.Hushed = true
	s.add(family, "sure", scored(0.9999), fromBoris)
	s.add(family, "farthest", scored(0.0002), fromBoris)
	s.add(family, "far", scored(0.001), fromBoris)
	s.add(family, "is it going to rain", scored(0.002))
	s.add(family, "near", shadowed(scored(0.3)), fromBoris)
	s.add(family, "@jarvis_bot is it going to rain?", direct)
	s.add(family, "hushed", hushed)
	s.add(family, "declined", ended(scored(0.9), gate.Declined))
	s.add(family, "not the same", scored(0.01))
	s.add(family, "@jarvis_bot what is 2 + 2?", direct)
	s.label(s.add(family, "labelled", ended(scored(0.2), gate.Declined)), gate.NotForBot)
	var got []string
	for _, item := range ask[[]reviewItem](s, "GET /api/review", "") {
		got = append(got, item.Why+": "+item.Message.Text)
	}
	s.want(got, []string{
		"declined: declined", "hushed: hushed", "repeated: is it going to rain", "near: near", "near: not the same", "near: far", "near: sure", "near: farthest",
	})
}

func TestATypedTagOfTheNameReadsAsInTheChat(t *testing.T) {
	s := newSite(t)
	const text = "lol ask @Jarvis about it"
	inChat := s.pipeline.Settings().Gate.Judge(t.Context(), gate.Input{
		Messages: []channels.Message{{Text: text, Mentions: []string{"Jarvis"}}}, Policy: s.pipeline.Policy(family),
	})
	s.want(ask[messageView](s, "POST /api/try", `{"text":"`+text+`"}`).Verdict.Reason, inChat.Reason)
}
