// Package config reads config.toml, or the environment when there is none, and
// says what applies to each chat. Every mistake is reported with its key, its
// line and the fix, and never with a secret.
package config

import (
	"errors"
	"regexp"
	"slices"
	"time"

	"gatebot/gate"
)

// Config is a checked configuration with every default filled in. It does not
// change once loaded, and is safe for concurrent use.
type Config struct {
	// Path is the file that was read, or "" for the environment.
	Path string
	// Warnings name the settings that have no effect.
	Warnings []string

	DataDir   string
	Listen    string
	PageURL   string // where a browser reaches the page, if not at Listen
	Secret    string
	Retention time.Duration // zero keeps text for good
	Owners    []Owner
	Names     []string
	// APIKey turns the verdict API on.
	APIKey string

	Telegram, Discord Platform
	Decision          Decision
	Agents            map[string]Agent
	Transcribe        Transcribe

	// allowAll, allow and deny say which chats are served.
	allowAll    bool
	allow, deny map[scope]bool
	// base is the policy before any chat's own settings.
	base  draft
	chats map[scope][]setting
	// overrides is what comes from the data folder.
	overrides overridden
	// forcedModel is the --model flag.
	forcedModel *string
	// notRunnable holds the mistakes that matter only to the daemon.
	notRunnable error
}

// An Owner may use /gate and gets outage notices.
type Owner struct {
	Platform, UserID string
}

// Platform is a bot account. With no token it is not in use.
type Platform struct {
	Token  string
	APIURL string // without a final "/"
}

// Decision is the [decision] section.
type Decision struct {
	Model    string
	Fallback string
	Timeout  time.Duration
	// Confirm is the model that is asked about the first one's passes, or "".
	Confirm        string
	ConfirmTimeout time.Duration
	Rubric         gate.Rubric
	// Providers holds the System One servers, and always "typesafe".
	Providers map[string]Provider
	ONNX      ONNX
}

// A Provider is a System One server.
type Provider struct {
	URL, Key string
	// Unset names the environment variable that URL or Key lacks, with its line.
	Unset error
}

// ONNX is the [decision.onnx] section. Zero values leave the choice to the provider.
type ONNX struct {
	Dir     string
	Runtime string
	Threads int
}

// The kinds of agent.
const (
	KindProxy   = "proxy"
	KindOpenAI  = "openai"
	KindWebhook = "webhook"
)

// An Agent is one [agents.NAME] section.
type Agent struct {
	Kind string
	// DecisionModel is nil unless the agent has a model of its own.
	DecisionModel *string
	// MayDecline says that it is told when a message is a guess, and may stay silent.
	MayDecline bool

	// What the gate picks it by.
	Names    []string
	Match    []*regexp.Regexp
	Subject  string
	Examples []string

	// For openai and webhook agents.
	URL     string
	Key     string
	Headers map[string]string
	Timeout time.Duration

	// For openai agents. With neither SessionHeader nor SessionField the history
	// is sent each turn. session = "user" is the field "user".
	Model         string
	Images        bool
	System        string
	SessionHeader string
	SessionField  string

	// Secret signs a webhook's requests.
	Secret string

	// For proxied assistants.
	AttachmentLinks string // "proxy" or "discord"
	Deliver         string // "mark" or "filter"
	Mark            string // "hidden" or "typed"
}

// Transcribe is the [transcribe] section. With no URL it is off.
type Transcribe struct {
	URL      string
	Key      string
	Model    string
	Language string
	Timeout  time.Duration
	MaxBytes int64
}

// CheckRun reports what the daemon lacks although commands that only judge can
// do without it, such as a bot token.
func (c *Config) CheckRun() error {
	errs := []error{c.notRunnable}
	for name, provider := range c.Decision.Providers {
		if c.usesProvider(name) {
			errs = append(errs, provider.Unset)
		}
	}
	return errors.Join(errs...)
}

// IsOwner reports whether the user is listed in owners.
func (c *Config) IsOwner(platform, userID string) bool {
	return slices.Contains(c.Owners, Owner{platform, userID})
}

// Proxied returns the names of the proxied assistants, sorted.
func (c *Config) Proxied() []string {
	var names []string
	for name, a := range c.Agents {
		if a.Kind == KindProxy {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
