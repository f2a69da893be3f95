package gate

import (
	"maps"
	"regexp"
	"slices"
	"time"

	"gatebot/channels"
)

// A Policy is all that the owner has set for one conversation.
type Policy struct {
	Allowed bool
	// Names are what people call the assistant.
	Names []string

	Mode Mode
	// ShadowAs is how ModeShadow behaves: ModeMention or ModeOff.
	ShadowAs Mode
	// AdmitBots lets another bot's typed tag through, a few in a row at most.
	AdmitBots bool
	// Always and Never are matched against a message's words.
	Always, Never []*regexp.Regexp
	// Settle is the longest pause within one thought.
	Settle time.Duration
	// MaxAge is how late a message may arrive and still be judged. Zero is no limit.
	MaxAge time.Duration
	// ForwardMedia lists what is forwarded even without words.
	ForwardMedia []channels.MediaKind
	// UninvitedPerHour caps the passes that the model alone decided. Zero is no cap.
	UninvitedPerHour int
	// Hush is how long the caller mutes a conversation after ReasonHush. Zero turns that rule off.
	Hush time.Duration
	// JudgeForwards has the model judge forwarded messages, which are otherwise dropped.
	JudgeForwards bool
	// OnlyOnSubject drops a ReasonNeedsReply pass that fits no agent's subject.
	OnlyOnSubject bool
	// Wait is how long a ReasonNeedsReply pass is held for a person to answer it.
	Wait time.Duration

	// Model is a key of Config.Models. Empty turns the gate off.
	Model string
	// These replace the model's own thresholds where set.
	ReplyThreshold, NotForBotThreshold, RouteThreshold *float64
	// SubjectThreshold is the least probability at which a subject fits. Nil is 0.5.
	SubjectThreshold *float64

	// Default is the agent that messages are forwarded to.
	Default string
	// Routes names the agent for QuickFact and AgentTeam, where there is one.
	Routes map[Label]string
	// Agents describes every agent that exists.
	Agents map[string]Agent
	// Specialists lists the agents that may be picked by name, match or subject.
	// Where two fit equally, the earlier is picked.
	Specialists []string
}

// WithExamples returns the policy with more examples for some agents, such as
// the messages whose route the owner has corrected.
func (p Policy) WithExamples(byAgent map[string][]string) Policy {
	if len(byAgent) == 0 {
		return p
	}
	p.Agents = maps.Clone(p.Agents)
	for name, examples := range byAgent {
		if agent, exists := p.Agents[name]; exists {
			agent.Examples = slices.Concat(agent.Examples, examples)
			p.Agents[name] = agent
		}
	}
	return p
}

// A Mode is how much the gate lets through.
type Mode string

// The modes.
const (
	ModeGate    Mode = "gate"    // the model decides
	ModeShadow  Mode = "shadow"  // the model's verdict is only recorded
	ModeMention Mode = "mention" // only direct messages pass
	ModeOff     Mode = "off"     // everything passes
)

// Agent is what the gate needs to know of an agent.
type Agent struct {
	// Media lists the attachments that it can make use of.
	Media []channels.MediaKind
	// Proxied says that it gets each message as it comes, to answer or as context.
	Proxied bool

	// Names address this agent, as Policy.Names address any.
	Names []string
	// Match picks this agent for a passing message whose words match.
	Match []*regexp.Regexp
	// Subject describes what it is for, and Examples are requests of that kind.
	Subject  string
	Examples []string
}

// HasSubject reports whether the agent can be picked by subject.
func (a Agent) HasSubject() bool { return a.Subject != "" || len(a.Examples) > 0 }
