// Package explain shows verdicts to people, in plain words.
package explain

import (
	"cmp"
	"fmt"
	"strconv"

	"gatebot/decision"
	"gatebot/gate"
)

// Verdict says what became of a message and why, in a few sentences. limits are
// today's thresholds for the model that answered; pass zero if they are not known.
// It holds no chat text.
func Verdict(v gate.Verdict, limits gate.Thresholds) string {
	text := Outcome(v) + ": " + Why(v, limits) + "."
	switch {
	case v.Shadow == nil:
		return text
	case v.Reason == gate.ReasonCorrected:
		return text + " The gate's own verdict: " + Verdict(*v.Shadow, limits)
	}
	return text + " With shadow mode off: " + Verdict(*v.Shadow, limits)
}

// Outcome says what became of a message: "Dropped", "Routed to fast".
func Outcome(v gate.Verdict) string {
	switch v.Action {
	case gate.Forward:
		return "Forwarded to " + cmp.Or(v.Agent, "the assistant")
	case gate.Route:
		return "Routed to " + v.Agent
	}
	return "Dropped"
}

var rules = map[gate.Reason]string{
	gate.ReasonNotAllowed:  "this chat is not listed in allow",
	gate.ReasonBot:         "another bot wrote it",
	gate.ReasonControl:     "/gate commands are for gatebot itself",
	gate.ReasonEdit:        "an edit passes only if it newly addresses the assistant",
	gate.ReasonDirect:      "it is addressed to the assistant",
	gate.ReasonMentionOnly: "only messages addressed to the assistant pass here for now",
	gate.ReasonGateOff:     "the gate is off here, so everything passes",
	gate.ReasonRule:        "it matches a never pattern, or is another bot's command",
	gate.ReasonFollowUp:    "it answers a question that the assistant has just asked",
	gate.ReasonStale:       "it was older than max_age when it arrived",
	gate.ReasonNoText:      "it has no words to judge",
	gate.ReasonCapped:      "it seems to need a reply, but this chat has used up uninvited_per_hour",
	gate.ReasonCorrected:   "an owner sent it on with /gate wrong",
}

// Why gives the reason as a clause, with no capital and no full stop.
func Why(v gate.Verdict, limits gate.Thresholds) string {
	if v.Joined {
		return "it continues its sender's last message, and goes the same way"
	}
	why, s := cmp.Or(rules[v.Reason], string(v.Reason)), v.Scores
	switch {
	case v.Reason == gate.ReasonUnavailable:
		return "there was no decision (" + Cause(v.Cause) + "), and then the agent always gets the message"
	case v.Reason == gate.ReasonNoText && v.Passed():
		return why + ", and its kind is listed in forward_media"
	case s == nil:
		return why
	case v.Reason == gate.ReasonNoReplyNeeded, v.Reason == gate.ReasonNeedsReply:
		why = chance(s.Model, "needs a reply", s.Reply, limits.Reply, "a pass", v.Reason == gate.ReasonNeedsReply)
	case v.Reason == gate.ReasonNotForBot:
		why = chance(s.Model, "is meant for the people in the chat", s.NotForBot, limits.NotForBot, "a drop", true)
	}
	switch {
	case !v.Passed():
		return why
	case v.Label() == gate.AgentTeam:
		return why + "; it looks like a longer job"
	}
	return why + "; it looks like a quick fact"
}

// chance sets a probability beside its limit. reached says how the two stood when the message was judged.
func chance(model, claim string, p, limit float64, outcome string, reached bool) string {
	// Show as many digits as it takes to tell the two apart.
	digits := 0
	for digits < 3 && p != limit && percent(p, digits) == percent(limit, digits) {
		digits++
	}
	text := fmt.Sprintf("%s puts the chance that it %s at %s", model, claim, percent(p, digits))
	switch {
	case limit == 0:
		return text
	case reached != (p >= limit):
		return fmt.Sprintf("%s; the threshold has changed since, and %s now takes %s", text, outcome, percent(limit, digits))
	}
	return fmt.Sprintf("%s, and %s takes %s", text, outcome, percent(limit, digits))
}

func percent(p float64, digits int) string {
	return strconv.FormatFloat(100*p, 'f', digits, 64) + "%"
}

var causes = map[decision.Cause]string{
	decision.CredentialsUnavailable: "the model's key is not set",
	decision.Authentication:         "the model refused its key",
	decision.RateLimited:            "the model's rate limit was reached",
	decision.Transport:              "the model could not be reached",
	decision.UnsupportedInput:       "the model cannot read this message",
	decision.InvalidResponse:        "the model's answer made no sense",
	decision.Loading:                "the model is still loading",
	decision.Overloaded:             "too many decisions were waiting",
	decision.CircuitOpen:            "the model kept failing and is being left alone for a while",
	decision.Deadline:               "the model took too long",
	decision.Panic:                  "gatebot hit a bug",

	// The pipeline's own.
	"history":       "the chat's history could not be read",
	"transcription": "the voice note could not be transcribed",
}

// Cause says why a model gave no decision, as a clause.
func Cause(c decision.Cause) string { return cmp.Or(causes[c], string(c)) }

// Own returns what the gate itself made of a message, whatever was then done with it.
func Own(v gate.Verdict) gate.Verdict {
	for v.Shadow != nil {
		v = *v.Shadow
	}
	return v
}
