package explain

import (
	"cmp"
	"fmt"
	"strings"

	"gatebot/gate"
)

// Why gives the reason as clauses, with no capital and no full stop. today is as for Verdict.
func Why(v gate.Verdict, today gate.Thresholds) string {
	if v.Joined && v.Passed() {
		return "it continues its sender's last message, and goes the same way"
	}
	limits := *cmp.Or(v.Limits, &gate.Limits{})
	limits.Thresholds = cmp.Or(limits.Thresholds, today)
	clauses := []string{reason(v, limits)}
	if v.Passed() {
		for _, clause := range []string{confirmation(v.Confirmation), pick(v, limits), hold(limits)} {
			if clause != "" {
				clauses = append(clauses, clause)
			}
		}
	}
	return strings.Join(clauses, "; ")
}

// plainReasons are the reasons in words, where no figure is known.
var plainReasons = map[gate.Reason]string{
	gate.ReasonNotAllowed:    "gatebot is not set to serve this chat",
	gate.ReasonBot:           "another bot wrote it, or a webhook that keeps answering the assistant",
	gate.ReasonControl:       "/gate commands are for gatebot itself",
	gate.ReasonEdit:          "an edit passes only if it newly addresses the assistant",
	gate.ReasonForwarded:     "it is someone else's words: a forward, or a channel's post",
	gate.ReasonHush:          "it asks the assistant to be quiet",
	gate.ReasonDirect:        "it is addressed to the assistant",
	gate.ReasonMentionOnly:   "only messages addressed to the assistant pass here",
	gate.ReasonGateOff:       "the gate is off here, so everything passes",
	gate.ReasonRule:          "the owner has ruled such messages out, or it is another bot's command",
	gate.ReasonFollowUp:      "it answers a question that the assistant has just asked",
	gate.ReasonStale:         "it arrived too late, and does not address the assistant",
	gate.ReasonNoText:        "it has no words to judge",
	gate.ReasonNoReplyNeeded: "it does not seem to need a reply",
	gate.ReasonNotForBot:     "it seems to be meant for the people in the chat",
	gate.ReasonOffSubject:    "it may need a reply, but this chat wakes an agent only for its own subject",
	gate.ReasonCapped:        "it seems to need a reply, but this chat has had its share of unasked answers for the hour",
	gate.ReasonNotConfirmed:  "it seemed to need a reply, but a second model disagreed",
	gate.ReasonNeedsReply:    "it seems to need a reply",
	gate.ReasonPickedUp:      "a person answered it, or its sender took it back",
	gate.ReasonCorrected:     "an owner sent it on",
}

func reason(v gate.Verdict, limits gate.Limits) string {
	plain := cmp.Or(plainReasons[v.Reason], string(v.Reason))
	switch {
	case v.Reason == gate.ReasonUnavailable:
		return "there was no decision (" + Cause(v.Cause) + "), and then the agent always gets the message"
	case v.Reason == gate.ReasonNoText && v.Passed():
		return plain + ", and this chat passes such attachments anyway"
	case v.Reason == gate.ReasonHush && limits.MuteLeft > 0:
		return plain + ", so for " + Duration(limits.MuteLeft) + " only messages addressed to it pass"
	case v.Reason == gate.ReasonMentionOnly && limits.Mute != "":
		return mute(limits)
	case v.Reason == gate.ReasonStale && limits.MaxAge > 0:
		return fmt.Sprintf("it was %s old when it arrived, and after %s only a message that addresses the assistant passes",
			Duration(limits.Age), Duration(limits.MaxAge))
	case v.Reason == gate.ReasonCapped && limits.PerHour > 0:
		return "it seems to need a reply, but this chat had reached its limit of " + count(limits.PerHour, "unasked answer") + " an hour"
	case v.Reason == gate.ReasonPickedUp && limits.Wait > 0:
		return plain + ", within the " + Duration(limits.Wait) + " that people get to answer first"
	case v.Reason == gate.ReasonNotConfirmed && v.Confirmation != nil:
		return plain + ": " + refusal(v.Confirmation)
	case v.Scores != nil:
		return cmp.Or(scored(v, limits), plain)
	}
	return plain
}

func mute(limits gate.Limits) string {
	text := "an owner had muted the chat"
	if limits.Mute == gate.MutedByHush {
		text = "someone had asked the assistant to be quiet"
	}
	if limits.MuteLeft == 0 {
		return text + ", so only messages addressed to it passed"
	}
	return text + ", so for " + Duration(limits.MuteLeft) + " more only messages addressed to it passed"
}

const (
	needsReply = "needs a reply"
	forPeople  = "is meant for the people in the chat"
)

// scored words a reason that rests on the model's scores, or returns "".
func scored(v gate.Verdict, limits gate.Limits) string {
	s := v.Scores
	switch {
	case v.Reason == gate.ReasonNeedsReply && limits.Lowered == gate.MayAddress:
		return "it names the assistant and may well be meant for it, though " + chance(s.Model, needsReply, s.Reply, 0, "", false)
	case v.Reason == gate.ReasonNeedsReply && limits.Lowered == gate.SubjectCommand:
		return "it is an order or a question that plainly fits an agent's subject"
	case v.Reason == gate.ReasonNoReplyNeeded && limits.Remark:
		return "it speaks of the assistant and not to it; " + chance(s.Model, needsReply, s.Reply, limits.Thresholds.Reply, "a pass", false)
	case v.Reason == gate.ReasonNeedsReply, v.Reason == gate.ReasonNoReplyNeeded:
		return chance(s.Model, needsReply, s.Reply, limits.Thresholds.Reply, "a pass", v.Reason == gate.ReasonNeedsReply)
	case v.Reason == gate.ReasonNotForBot:
		return chance(s.Model, forPeople, s.NotForBot, limits.Thresholds.NotForBot, "a drop", true)
	case v.Reason == gate.ReasonOffSubject:
		return plainReasons[v.Reason] + ": " + chance(s.Model, "is on any agent's subject", 1-s.NoSubject, limits.Subject, "a pass", false)
	}
	return ""
}

func refusal(c *gate.Confirmation) string {
	if c.Reply < c.Thresholds.Reply {
		return chance(c.Model, needsReply, c.Reply, c.Thresholds.Reply, "a pass", false)
	}
	return chance(c.Model, forPeople, c.NotForBot, c.Thresholds.NotForBot, "a drop", true)
}

func confirmation(c *gate.Confirmation) string {
	switch {
	case c == nil:
		return ""
	case c.Cause != "":
		return c.Model + " was asked to confirm, and gave no answer (" + Cause(c.Cause) + ")"
	}
	return c.Model + " agrees, at " + percent(c.Reply, 0)
}

// pick says why the message went to its agent.
func pick(v gate.Verdict, limits gate.Limits) string {
	s := v.Scores
	switch {
	case v.PickedBy == gate.ByName:
		return "it calls " + v.Agent + " by name"
	case v.PickedBy == gate.ByReply:
		return "it goes on from what " + v.Agent + " wrote"
	case v.PickedBy == gate.ByMatch:
		return "it matches one of " + v.Agent + "'s patterns"
	case s == nil:
		return ""
	case v.PickedBy == gate.BySubject:
		return chance(s.Model, "is on "+v.Agent+"'s subject", s.PSubject, limits.Subject, "a fit", true)
	}
	kind := "it looks like a quick fact"
	if v.Label() == gate.AgentTeam {
		kind = "it looks like a longer job"
	}
	switch {
	case s.Subject == "":
		return kind
	case s.PSubject >= limits.Subject:
		return fmt.Sprintf("it is on %s's subject, but %[1]s could not take it; %s", s.Subject, kind)
	}
	return fmt.Sprintf("no agent's subject fits (the nearest is %s's, at %s); %s", s.Subject, percent(s.PSubject, 0), kind)
}

func hold(limits gate.Limits) string {
	if limits.Wait == 0 {
		return ""
	}
	return "people get " + Duration(limits.Wait) + " to answer first"
}
