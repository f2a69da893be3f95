package explain

import (
	"strings"
	"testing"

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
		{gate.Verdict{Action: gate.Forward, Reason: gate.ReasonNoText}, "forward_media"},
		{unavailable(decision.Deadline), "(the model took too long)"},
		{unavailable("history"), "history could not be read"},
		{unavailable("transcription"), "could not be transcribed"},
		{unavailable("new-cause"), "(new-cause)"},
		{gate.Verdict{Action: gate.Drop, Reason: gate.ReasonMentionOnly, Shadow: &dropped}, "With shadow mode off: " + droppedText},
		{gate.Verdict{Action: gate.Forward, Reason: gate.ReasonCorrected, Shadow: &dropped}, "/gate wrong. The gate's own verdict: " + droppedText},
	} {
		if got := Verdict(c.verdict, limits); !strings.Contains(got, c.want) {
			t.Errorf("got  %s\nwant %s", got, c.want)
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
