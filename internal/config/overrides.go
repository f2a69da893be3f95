package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gatebot/channels"
	"gatebot/gate"
)

// An Override is a mode, or one model's thresholds, that the owner has set on
// the page or with calibrate --apply. It is kept in the data folder. It beats
// the config for its own chat, but not a setting for a narrower one.
type Override struct {
	// Chat is named as in a [chats] section, or is "" for all.
	Chat string `json:"chat"`
	// Mode is set only without a Model.
	Mode gate.Mode `json:"mode,omitempty"`

	Model     string   `json:"model,omitempty"`
	Reply     *float64 `json:"reply_threshold,omitempty"`
	NotForBot *float64 `json:"not_for_bot_threshold,omitempty"`
}

// Check reports what is wrong with an override. One that sets nothing is sound.
func (o Override) Check() error {
	outside := func(p *float64) bool { return p != nil && !(*p >= 0 && *p <= 1) }
	switch _, isChat := parseScope(o.Chat); {
	case o.Chat != "" && !isChat:
		return fmt.Errorf("%s is not a chat's id, like telegram:-1001234567890", quote(o.Chat))
	case !slices.Contains([]gate.Mode{"", gate.ModeGate, gate.ModeShadow, gate.ModeMention, gate.ModeOff}, o.Mode):
		return fmt.Errorf("the mode is %s; use gate, shadow, mention or off", quote(string(o.Mode)))
	case outside(o.Reply) || outside(o.NotForBot):
		return errors.New("a threshold must be from 0 to 1")
	}
	return nil
}

// overridden is what a Config has from the data folder.
type overridden struct {
	list     []Override
	byScope  map[scope][]Override
	examples map[string][]string
}

// Overrides returns the overrides, by chat and model.
func (c *Config) Overrides() []Override { return slices.Clone(c.overrides.list) }

// WithOverrides returns a copy of c with more overrides. Each replaces any for
// the same chat and model, and one that sets nothing only removes.
func (c *Config) WithOverrides(more []Override) *Config {
	list := c.Overrides()
	for _, o := range more {
		list = slices.DeleteFunc(list, func(old Override) bool { return old.Chat == o.Chat && old.Model == o.Model })
		if o.Mode != "" || o.Reply != nil {
			list = append(list, o)
		}
	}
	slices.SortFunc(list, func(a, b Override) int { return cmp.Or(cmp.Compare(a.Chat, b.Chat), cmp.Compare(a.Model, b.Model)) })
	with := *c
	with.overrides.list, with.overrides.byScope = list, map[scope][]Override{}
	for _, o := range list {
		if s, ok := parseScope(o.Chat); ok || o.Chat == "" {
			with.overrides.byScope[s] = append(with.overrides.byScope[s], o)
		}
	}
	return &with
}

// Examples returns the messages that WithExamples added, by agent.
func (c *Config) Examples() map[string][]string { return c.overrides.examples }

// WithExamples returns a copy of c in which agents have these examples besides
// the config's own, in place of any that were added before.
func (c *Config) WithExamples(byAgent map[string][]string) *Config {
	with, short := *c, map[string][]string{}
	for agent, texts := range byAgent {
		for _, text := range texts {
			short[agent] = append(short[agent], fmt.Sprintf("%.*s", maxSubjectLen, text))
		}
	}
	with.base.Agents = map[string]gate.Agent{}
	for name, agent := range c.Agents {
		with.base.Agents[name] = agent.forGate()
	}
	with.base.Policy, with.overrides.examples = with.base.WithExamples(short), short
	return &with
}

// InForce returns the overrides that give a conversation its mode and its reply
// threshold. Each is nil if the config or a default does. chats are as for Policy.
func (c *Config) InForce(chats ...channels.Chat) (mode, reply *Override) {
	mode, reply, _ = c.inForce(c.Policy(chats...), chats)
	return mode, reply
}

func (c *Config) override(p gate.Policy, chats []channels.Chat) gate.Policy {
	if len(c.overrides.list) == 0 {
		return p
	}
	mode, reply, notForBot := c.inForce(p, chats)
	if mode != nil {
		p.Mode = mode.Mode
	}
	if reply != nil {
		p.ReplyThreshold = reply.Reply
	}
	if notForBot != nil {
		p.NotForBotThreshold = notForBot.NotForBot
	}
	return p
}

// inForce goes from the widest scope to the narrowest, as Policy does.
func (c *Config) inForce(p gate.Policy, chats []channels.Chat) (mode, reply, notForBot *Override) {
	enter := func(s scope) {
		own := draft{}.with(c.chats[s])
		if own.Mode != "" {
			mode = nil
		}
		// p has no thresholds if --model has set the config's aside.
		if own.ReplyThreshold != nil && p.ReplyThreshold != nil {
			reply = nil
		}
		if own.NotForBotThreshold != nil && p.NotForBotThreshold != nil {
			notForBot = nil
		}
		for _, o := range c.overrides.byScope[s] {
			switch {
			case o.Mode != "":
				mode = &o
			case o.Model != p.Model:
			case o.NotForBot == nil:
				reply = &o
			default:
				reply, notForBot = &o, &o
			}
		}
	}
	enter(scope{})
	for level := range levels {
		for _, chat := range slices.Backward(chats) {
			if s := scopes(chat)[level]; s.id != "" {
				enter(s)
			}
		}
	}
	return mode, reply, notForBot
}

// Describe says what an override sets, and what it replaces: "mode gate, in
// place of shadow from config.toml".
func (c *Config) Describe(o Override) string {
	file := *c
	file.overrides = overridden{}
	was, source := file.Policy(channels.Chat{ID: o.Chat}), cmp.Or(c.Path, "the environment")
	switch {
	case o.Mode == "" && o.Model == "":
		return "the mode back to that of " + source
	case o.Mode == "" && o.Reply == nil:
		return "the thresholds for " + o.Model + " back to those of " + source
	case o.Mode == was.Mode:
		return fmt.Sprintf("mode %s, whatever %s says", o.Mode, source)
	case o.Mode != "":
		return fmt.Sprintf("mode %s, in place of %s from %s", o.Mode, was.Mode, source)
	}
	number := func(p *float64) string { return strconv.FormatFloat(*p, 'f', -1, 64) }
	text := "reply threshold " + number(o.Reply)
	if o.NotForBot != nil {
		text += " and not-for-bot threshold " + number(o.NotForBot)
	}
	switch text += " for " + o.Model; {
	case !slices.ContainsFunc(c.policies(), func(p gate.Policy) bool { return p.Model == o.Model }):
		return text + ", which no chat uses now"
	case was.Model == o.Model && was.ReplyThreshold != nil:
		return text + ", in place of " + number(was.ReplyThreshold) + " from " + source
	}
	return text + ", in place of the model's own"
}
