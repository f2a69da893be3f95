package measure

import (
	"cmp"
	"strings"

	"gatebot/gate"
	"gatebot/internal/offline/replay"
)

// Routing says where the requests went whose agent is known. The four shares make a whole.
type Routing struct {
	Right Share `json:"right"`
	// WrongSpecialist is those that went to a wrong agent other than the default.
	WrongSpecialist Share `json:"wrong_specialist"`
	// ToDefault is a specialist's requests that went to the default agent.
	ToDefault Share `json:"to_default"`
	Dropped   Share `json:"dropped"`
	// Misrouted lists the passes to a wrong agent. Those to a specialist come first.
	Misrouted []Mistake `json:"misrouted,omitempty"`
	// Unknown is the first wanted agent that the config does not have.
	Unknown string `json:"unknown_agent,omitempty"`
}

// hasRoute reports whether the step is a request whose agent is known, and could have been another.
func hasRoute(step replay.Step) bool {
	policy := step.Input.Policy
	return step.Agent != "" && step.Label != gate.NotForBot && (len(policy.Agents) > 1 || step.Agent != policy.Default)
}

func (r *Routing) add(step replay.Step, keep int) {
	v, policy := step.Verdict, step.Input.Policy
	right := strings.EqualFold(v.Agent, step.Agent)
	misrouted := v.Passed() && !right
	r.Right.add(right)
	r.WrongSpecialist.add(misrouted && v.Agent != policy.Default)
	r.ToDefault.add(misrouted && v.Agent == policy.Default)
	r.Dropped.add(!v.Passed())
	if misrouted {
		m := mistake(step)
		m.Agent, m.WantedAgent, m.badness = v.Agent, step.Agent, 0
		if v.Agent != policy.Default {
			m.badness = 1
		}
		r.Misrouted = keepWorst(r.Misrouted, m, keep)
	}
	for name := range policy.Agents {
		if strings.EqualFold(name, step.Agent) {
			return
		}
	}
	r.Unknown = cmp.Or(r.Unknown, step.Agent)
}
