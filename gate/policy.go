package gate

import (
	"regexp"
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

	// Model is a key of Config.Models. Empty turns the gate off.
	Model string
	// These replace the model's own thresholds where set.
	ReplyThreshold, NotForBotThreshold, RouteThreshold *float64

	// Default is the agent that messages are forwarded to.
	Default string
	// Routes names the agent for QuickFact and AgentTeam, where there is one.
	Routes map[Label]string
	// Agents describes every agent that exists.
	Agents map[string]Agent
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
}
