// Package explain shows verdicts to people, in plain words. No explanation holds chat text.
package explain

import (
	"cmp"

	"gatebot/gate"
)

// Verdict says what became of a message and why, in a few sentences. today is
// used only for an old verdict that has no thresholds of its own: pass those
// now in force for the model that answered, or zero.
func Verdict(v gate.Verdict, today gate.Thresholds) string {
	text := Outcome(v) + ": " + Why(v, today) + "."
	if ending := Ending(v); ending != "" {
		text += " " + ending
	}
	switch {
	case v.Shadow == nil:
		return text
	case v.Reason == gate.ReasonCorrected:
		return text + " The gate's own verdict: " + Verdict(*v.Shadow, today)
	}
	return text + " With shadow mode off: " + Verdict(*v.Shadow, today)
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

// Ending says in a sentence what the agent made of a pass, or is "" if that is not known.
func Ending(v gate.Verdict) string {
	switch {
	case v.Hushed:
		return "The agent answered, and was then told to be quiet."
	case v.Outcome == gate.Answered:
		return "The agent answered."
	case v.Outcome == gate.Declined && v.Guess():
		return "The agent was not addressed and had nothing to add, so nothing was posted."
	case v.Outcome == gate.Declined:
		return "The agent chose to say nothing."
	case v.Outcome == gate.Failed && v.Guess():
		return "The agent was not addressed, and failed to answer."
	case v.Outcome == gate.Failed:
		return "The agent failed to answer."
	}
	return ""
}

// Own returns what the gate itself made of a message, whatever was then done with it.
func Own(v gate.Verdict) gate.Verdict {
	for v.Shadow != nil {
		v = *v.Shadow
	}
	return v
}
