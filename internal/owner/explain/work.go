package explain

import (
	"cmp"

	"gatebot/gate"
)

// Work returns the kind of request that a message is if it is one at all:
// QuickFact, unless the model leant to AgentTeam.
func Work(v gate.Verdict) gate.Label {
	v = Own(v)
	v.Action = gate.Forward
	return cmp.Or(v.Label(), gate.QuickFact)
}
