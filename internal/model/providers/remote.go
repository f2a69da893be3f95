package providers

import (
	"context"

	"gatebot/decision"
	"gatebot/decision/systemone"
	"gatebot/internal/config"
)

// remote returns a model on a System One server. All of a server's models
// share one guard, and so one limit and one circuit, across reloads too.
func (r *Registry) remote(name string, p config.Provider, id string) source {
	var lack string
	switch {
	case p.Unset != nil:
		lack = p.Unset.Error()
	case p.Key == "" && p.NeedsKey():
		lack = "there is no key; set TYPESAFE_API_KEY, or key under [decision.providers." + name + "]"
	}
	if lack != "" {
		r.log.Error("the provider gives no decisions", "provider", name, "detail", lack)
		return source{id: id, provider: refuser{&decision.Unavailable{Cause: decision.CredentialsUnavailable, Detail: lack}}}
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	server := systemone.Config{URL: p.URL, Key: p.Key}
	if r.servers[server] == nil {
		r.servers[server] = decision.Guard(systemone.New(server), decision.GuardOptions{Remote: true})
	}
	return source{id: id, provider: r.servers[server]}
}

// A refuser stands for a provider that cannot be called.
type refuser struct{ why *decision.Unavailable }

func (r refuser) Decide(context.Context, decision.Request) (decision.Result, error) {
	return decision.Result{}, r.why
}
