package router

import (
	"context"
	"fmt"
	"strings"
)

// A Router holds the agents by name. It is safe for concurrent use.
type Router struct {
	agents map[string]Agent
}

// New returns a router over the agents.
func New(agents map[string]Agent) *Router { return &Router{agents: agents} }

// Answer asks the agent that t names. It returns "" if the agent chose to say nothing.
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
	answer, err = agent.Answer(ctx, t)
	if err != nil || isSilence(answer) {
		return "", err
	}
	return strings.TrimSpace(answer), nil
}

// isSilence knows the ways in which agents say nothing. Models like to dress
// the word up in quotes, emphasis or a full stop.
func isSilence(answer string) bool {
	answer = strings.Trim(answer, " \t\r\n\u200b\ufeff")
	bare := strings.Trim(answer, " \n*_`\"'[].!")
	return answer == "" || strings.EqualFold(bare, "NO_REPLY") || bare == "No response from OpenClaw"
}
