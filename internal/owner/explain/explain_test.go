package explain

import (
	"strings"
	"testing"
	"time"

	"gatebot/decision"
	"gatebot/gate"
)

func TestVerdict(t *testing.T) {
	limits := gate.Thresholds{Reply: 0.2, NotForBot: 0.9}
	scored := func(reply, task, chatter float64) *gate.Scores {
		return &gate.Scores{Model: "m", Reply: reply, AgentTeam: task, NotForBot: chatter}
	}
	dropped := gate.Verdict{Action: gate.Drop, Reason: gate.ReasonNoReplyNeeded, Scores: scored(0.03, 0, 1)}
	const droppedText = "Dropped: m puts the chance that it needs a reply at 3%, and a pass takes 20%."
	unavailable := func(c decision.Cause) gate.Verdict {
		return gate.Verdict{Action: gate.Forward, Reason: gate.ReasonUnavailable, Cause: c}
	}
	drop := func(r gate.Reason, l gate.Limits) gate.Verdict {
		return gate.Verdict{Action: gate.Drop, Reason: r, Limits: &l}
	}
	for _, c := range []struct {
		verdict gate.Verdict
		want    string
	}{
		{dropped, droppedText},
		{gate.Verdict{Action: gate.Drop, Reason: gate.ReasonNoReplyNeeded, Scores: scored(0.1996, 0, 1)}, "at 19.96%, and a pass takes 20.00%"},
		{gate.Verdict{Action: gate.Drop, Reason: gate.ReasonNotForBot, Scores: scored(0.5, 0, 0.95)}, "people in the chat at 95%, and a drop takes 90%"},
		{gate.Verdict{Action: gate.Drop, Reason: gate.ReasonNoReplyNeeded, Scores: scored(0.3, 0, 0.7)}, "at 30%; the threshold has changed since, and a pass now takes 20%."},
		{gate.Verdict{Action: gate.Forward, Reason: gate.ReasonNeedsReply, Scores: scored(0.1, 0, 0.9)}, "at 10%; the threshold has changed since, and a pass now takes 20%"},
		{gate.Verdict{Action: gate.Forward, Reason: gate.ReasonNeedsReply, Scores: scored(0.2, 0, 0.8)}, "at 20%, and a pass takes 20%"},
		{gate.Verdict{Action: gate.Drop, Reason: gate.ReasonNotForBot, Scores: scored(0.5, 0, 0.8)}, "has changed since, and a drop now takes 90%"},
		{gate.Verdict{Action: gate.Route, Agent: "team", Reason: gate.ReasonDirect, Scores: scored(1, 1, 0)}, "Routed to team: it is addressed to the assistant; it looks like a longer job."},
		{gate.Verdict{Action: gate.Forward, Reason: gate.ReasonDirect, Joined: true}, "Forwarded to the assistant: it continues"},
		{gate.Verdict{Action: gate.Forward, Reason: gate.ReasonNoText}, "passes such attachments"},
		{drop(gate.ReasonStale, gate.Limits{Age: 150 * time.Minute, MaxAge: time.Hour}), "it was 2 hours 30 minutes old when it arrived, and after 1 hour only"},
		{drop(gate.ReasonCapped, gate.Limits{PerHour: 3}), "its limit of 3 unasked answers an hour"},
		{drop(gate.ReasonHush, gate.Limits{Mute: gate.MutedByHush, MuteLeft: time.Hour}), "be quiet, so for 1 hour only"},
		{drop(gate.ReasonMentionOnly, gate.Limits{Mute: gate.MutedByHush, MuteLeft: 50 * time.Minute}), "asked the assistant to be quiet, so for 50 minutes more"},
		{drop(gate.ReasonMentionOnly, gate.Limits{Mute: gate.MutedByOwner}), "an owner had muted the chat"},
		{drop(gate.ReasonPickedUp, gate.Limits{Wait: 2 * time.Minute}), "within the 2 minutes"},
		{gate.Verdict{Action: gate.Drop, Reason: gate.ReasonNoReplyNeeded, Scores: scored(0.3, 0, 0.7), Limits: &gate.Limits{Thresholds: gate.Thresholds{Reply: 0.4}}}, "at 30%, and a pass takes 40%."},
		{gate.Verdict{Action: gate.Drop, Reason: gate.ReasonNotConfirmed, Confirmation: &gate.Confirmation{Model: "big", Reply: 0.1, Thresholds: limits}}, "disagreed: big puts the chance that it needs a reply at 10%"},
		{gate.Verdict{Action: gate.Forward, Reason: gate.ReasonNeedsReply, Confirmation: &gate.Confirmation{Model: "big", Cause: decision.Deadline}}, "big was asked to confirm, and gave no answer (the model took too long)"},
		{gate.Verdict{Action: gate.Route, Agent: "coder", Reason: gate.ReasonDirect, PickedBy: gate.ByMatch}, "matches one of coder's patterns"},
		{gate.Verdict{Action: gate.Route, Agent: "coder", Reason: gate.ReasonDirect, PickedBy: gate.BySubject, Scores: &gate.Scores{Model: "m", Subject: "coder", PSubject: 0.7}, Limits: &gate.Limits{Subject: 0.5}}, "on coder's subject at 70%, and a fit takes 50%"},
		{gate.Verdict{Action: gate.Forward, Reason: gate.ReasonNeedsReply, Outcome: gate.Declined}, "had nothing to add, so nothing was posted."},
		{gate.Verdict{Action: gate.Forward, Reason: gate.ReasonDirect, Outcome: gate.Failed}, "The agent failed to answer."},
		{unavailable(decision.Deadline), "(the model took too long)"},
		{unavailable("history"), "history could not be read"},
		{unavailable("transcription"), "could not be transcribed"},
		{unavailable("new-cause"), "(new-cause)"},
		{gate.Verdict{Action: gate.Drop, Reason: gate.ReasonMentionOnly, Shadow: &dropped}, "With shadow mode off: " + droppedText},
		{gate.Verdict{Action: gate.Forward, Reason: gate.ReasonCorrected, Shadow: &dropped}, "sent it on. The gate's own verdict: " + droppedText},
	} {
		if got := Verdict(c.verdict, limits); !strings.Contains(got, c.want) {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestDuration(t *testing.T) {
	for d, want := range map[time.Duration]string{
		time.Millisecond: "1 second", 90 * time.Second: "1 minute 30 seconds", time.Hour + 20*time.Second: "1 hour", 50 * time.Hour: "2 days 2 hours",
	} {
		if got := Duration(d); got != want {
			t.Errorf("%v is %q, want %q", d, got, want)
		}
	}
}

func TestOneLine(t *testing.T) {
	for text, want := range map[string]string{
		"a\n\tb":         "a b",
		"\x1b[2Ja\u202e": "[2Ja",
		"привет":         "привет",
		"приветы":        "приве…",
		"🙂🙂🙂🙂":           "🙂🙂…",
	} {
		if got := OneLine(text, 6); got != want {
			t.Errorf("OneLine(%q) = %q, want %q", text, got, want)
		}
	}
}
