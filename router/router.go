package router

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"gatebot/router/internal/reasoning"
)

// A Router holds the agents by name. It is safe for concurrent use.
type Router struct {
	agents map[string]Agent
}

// New returns a router over the agents.
func New(agents map[string]Agent) *Router { return &Router{agents: agents} }

// Answer asks the agent that t names, and returns its Markdown without reasoning
// or silence markers. It returns "" if the agent chose to say nothing. Pictures
// stay in the Markdown as data: URLs, which [Pictures] takes out.
func (r *Router) Answer(ctx context.Context, t Turn) (answer string, err error) {
	agent, ok := r.agents[t.Agent]
	if !ok {
		return "", fmt.Errorf("there is no HTTP agent %q", t.Agent)
	}
	defer func() {
		if p := recover(); p != nil {
			answer, err = "", fmt.Errorf("the agent's client panicked with a %T", p)
		}
	}()
	if answer, err = agent.Answer(ctx, t); err != nil {
		return "", err
	}
	return read(answer)
}

// toolCall matches an answer that is only a model's call of a tool, which its
// server has taken for text.
var toolCall = regexp.MustCompile(`(?s)^(<tool_call>.*</tool_call>|\[TOOL_CALLS\].*|<\|python_tag\|>.*)$`)

// read returns the part of an answer that is meant for the chat.
func read(answer string) (string, error) {
	answer, err := reasoning.Strip(strings.ToValidUTF8(answer, "\uFFFD"))
	switch answer = trim(answer); {
	case err != nil:
		return "", err
	case toolCall.MatchString(answer):
		return "", errors.New("the model asked for a tool, and gatebot runs none; use an agent that runs its own")
	case answer == "(empty)": // Hermes, once it has given up
		return "", errors.New("the agent's model gave it no answer; see its own log")
	}
	return withoutMarkers(answer), nil
}
