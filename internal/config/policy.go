package config

import (
	"maps"
	"slices"

	"gatebot/channels"
	"gatebot/gate"
)

// Policy returns what applies to a conversation, which is the first chat. Any
// others are ids that it had before, newest first, whose allow entries and
// settings still count. The narrowest setting wins, key by key. The policy's
// maps and slices are shared, and must not be changed.
func (c *Config) Policy(chats ...channels.Chat) gate.Policy {
	d := c.base
	allowed, denied := c.allowAll, false
	for level := range levels {
		for _, chat := range slices.Backward(chats) {
			if s := scopes(chat)[level]; s.id != "" {
				allowed = allowed || c.allow[s] || s.platform == API
				denied = denied || c.deny[s]
				if settings := c.chats[s]; settings != nil {
					d = d.with(settings)
				}
			}
		}
	}
	d.Allowed = allowed && !denied
	return c.override(c.finish(d), chats)
}

// policies returns the policy of [gate], and that of each [chats] section.
func (c *Config) policies() []gate.Policy {
	all := []gate.Policy{c.finish(c.base)}
	for _, settings := range c.chats {
		all = append(all, c.finish(c.base.with(settings)))
	}
	return all
}

const levels = 5

// scopes returns all that a chat is part of, widest first.
func scopes(chat channels.Chat) [levels]scope {
	if chat.Platform == "" { // a transcript may name its chat as the config does
		if s, ok := parseScope(chat.ID); ok {
			chat.Platform, chat.ID, chat.Topic = s.platform, s.id, s.topic
		}
	}
	all := [levels]scope{{chat.Platform, chat.Guild, ""}, {chat.Platform, chat.Category, ""}, {chat.Platform, chat.ID, ""}}
	if chat.Topic != "" {
		all[3] = scope{chat.Platform, chat.ID, chat.Topic}
		if chat.Platform == "discord" { // where a thread has an id of its own
			all[4] = scope{chat.Platform, chat.Topic, ""}
		}
	}
	return all
}

// A draft is a policy whose model may be still to choose.
type draft struct {
	gate.Policy
	hasModel bool
}

func (d draft) with(settings []setting) draft {
	for _, set := range settings {
		set(&d)
	}
	return d
}

// route sets or, for "", removes a route, on a copy of the shared map.
func (d *draft) route(label gate.Label, agent string) {
	routes := map[gate.Label]string{}
	maps.Copy(routes, d.Routes)
	if routes[label] = agent; agent == "" {
		delete(routes, label)
	}
	d.Routes = routes
}

// finish chooses the model: the chat's, else its default agent's, else decision.model.
func (c *Config) finish(d draft) gate.Policy {
	if !d.hasModel {
		d.Model = c.Decision.Model
		if own := c.Agents[d.Default].DecisionModel; own != nil {
			d.Model = *own
		}
	}
	if forced := c.forcedModel; forced != nil && *forced != d.Model {
		d.Model = *forced
		// They were chosen for another model.
		d.ReplyThreshold, d.NotForBotThreshold, d.RouteThreshold, d.SubjectThreshold = nil, nil, nil, nil
	}
	return d.Policy
}

// Offline returns a copy of c for commands that only judge. It allows every
// chat, and the assistant also answers to names. A model that is not nil takes
// the place of every chat's model and of the fallback.
func (c *Config) Offline(model *string, names []string) (*Config, error) {
	offline := *c
	offline.allowAll, offline.deny = true, nil
	offline.Names = slices.Clip(slices.Concat(c.Names, names))
	offline.base.Names = offline.Names
	if model != nil {
		name, err := c.ResolveModel(*model)
		if err != nil {
			return nil, err
		}
		offline.forcedModel, offline.Decision.Fallback = &name, ""
	}
	return &offline, nil
}

// WithNames adds to the assistant's names those that are new and not empty. It
// leaves the array of names as it is, since policies share it.
func WithNames(names []string, more ...string) []string {
	names = slices.Clip(names)
	for _, name := range more {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
