package gate_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/model/scene"
)

func TestShadowAsksOnceAndActsAsTold(t *testing.T) {
	for as, want := range map[gate.Mode]string{gate.ModeMention: "drop mention-only", gate.ModeOff: "forward gate-off main"} {
		c := newChat()
		c.Policy.Mode, c.Policy.ShadowAs = gate.ModeShadow, as
		v := c.say(lera, "a fact").Verdict
		if brief(v) != want || brief(*v.Shadow) != "route needs-reply fast" || len(c.states) != 1 {
			t.Errorf("as %s: %s, would %s, after %d calls", as, brief(v), brief(*v.Shadow), len(c.states))
		}
	}
}

func TestADirectMessageAsksOnlyForARoute(t *testing.T) {
	c := newChat()
	c.Policy.Routes = nil
	if c.say(lera, "a fact", tagged); c.states != nil {
		t.Error("the model was asked")
	}
	c.config.AlwaysAsk = true
	if v := c.say(boris, "a task", tagged).Verdict; brief(v) != "forward direct main" || v.Label() != gate.AgentTeam {
		t.Errorf("with AlwaysAsk: %s, labelled %q", brief(v), v.Label())
	}
}

func TestTheStateHoldsTheConversation(t *testing.T) {
	c := newChat()
	c.answer(c.say(boris, "a fact about Tokyo"), "It is raining.")
	v := c.say(lera, "and in Osaka").Verdict
	for _, want := range []string{"and in Osaka", "Boris", "about Tokyo", "It is raining.", "Jarvis", "seconds_ago"} {
		if !strings.Contains(c.states[1], want) {
			t.Errorf("the state lacks %q: %s", want, c.states[1])
		}
	}
	if v.Rubric != gate.DefaultRubric().Version {
		t.Errorf("the rubric is %q", v.Rubric)
	}
}

func TestAnAlbumIsOneDecision(t *testing.T) {
	c := newChat()
	for _, caption := range []string{"", "a task", "and this"} {
		c.Messages = append(c.Messages, c.entry(lera, caption, []option{media(channels.Photo)}).Message)
	}
	v := gate.New(c.config).Judge(t.Context(), c.Input)
	if !v.Passed() || len(c.states) != 1 || !strings.Contains(c.states[0], "and this") {
		t.Errorf("%s, from %q", brief(v), c.states)
	}
}

func TestTheFallbackAnswersInsideTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newChat()
		hang := provider(func(ctx context.Context, _ decision.Request) (decision.Result, error) {
			<-ctx.Done()
			return decision.Result{}, &decision.Unavailable{Cause: decision.Deadline}
		})
		c.config = gate.Config{Timeout: time.Second, Fallback: "second", Models: map[string]gate.Model{
			"first": {Provider: hang}, "second": {Provider: provider(byWord)},
		}}
		c.Policy.ReplyThreshold = new(0.01) // which is the first model's
		start := time.Now()
		v := c.say(lera, "lol").Verdict
		if brief(v) != "drop no-reply-needed" || v.Scores.Model != "second" || v.Cause != decision.Deadline || time.Since(start) > time.Second {
			t.Errorf("%+v after %s", v, time.Since(start))
		}

		c.config.Models["second"], start = gate.Model{Provider: hang}, time.Now()
		if v = c.say(boris, "lol").Verdict; v.Reason != gate.ReasonUnavailable || time.Since(start) != time.Second {
			t.Errorf("with both hanging: %+v after %s", v, time.Since(start))
		}
	})
}

func TestTheStateIsTrimmedToFit(t *testing.T) {
	c := newChat()
	c.say(boris, "old context")
	model := c.config.Models["first"]
	model.Fits = func(req decision.Request) bool {
		s := req.State.(*scene.Scene)
		return len(s.Recent) == 0 && len(s.Message.Text) < 300
	}
	c.config.Models["first"] = model
	c.say(lera, "start "+strings.Repeat("middle ", 2000)+"end")
	if state := c.states[1]; len(state) > 600 || !strings.Contains(state, "start") || !strings.Contains(state, "end") {
		t.Errorf("the model got %s", state)
	}
}

func TestAFaultForwardsWithoutAsking(t *testing.T) {
	c := newChat()
	c.Fault = &decision.Unavailable{Cause: "transcription"}
	if v := c.say(lera, "", media(channels.Voice)).Verdict; brief(v) != "forward unavailable main" || v.Cause != "transcription" || c.states != nil {
		t.Errorf("%+v", v)
	}
}

func TestAPanicKeepsItsValueOutOfTheVerdict(t *testing.T) {
	if v := newChat().say(lera, "panic").Verdict; v.Cause != decision.Panic || strings.Contains(v.Detail, "text of a message") {
		t.Errorf("%+v", v)
	}
}
