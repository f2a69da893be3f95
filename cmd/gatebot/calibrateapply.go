package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"gatebot/channels"
	"gatebot/internal/config"
	"gatebot/internal/daemon"
	"gatebot/internal/offline/measure"
)

// A calibrated is a calibration and the chats whose messages it was made from, by key.
type calibrated struct {
	*measure.Calibration
	chats map[string]channels.Chat
}

// apply stores the thresholds for the chats that --chat names, or else for all, and says so on w.
func (a *app) apply(cmd *cobra.Command, w io.Writer, c calibrated, in *input, named []string) error {
	cfg, err := config.Load(a.configPath) // its warnings have been logged
	if err != nil {
		return usageError{err}
	}
	cfg = a.withOverrides(cmd.Context(), cfg)
	var overrides []config.Override
	add := func(chat string) error {
		o := config.Override{Chat: chat, Model: c.Model, Reply: &c.Reply, NotForBot: &c.NotForBot}
		if o.Check() != nil {
			return usagef("%q is not a chat that gatebot serves; leave out --chat to apply the thresholds to all chats", chat)
		}
		overrides, cfg = append(overrides, o), cfg.WithOverrides([]config.Override{o})
		return nil
	}
	if len(named) == 0 {
		err = add("")
	}
	for _, chat := range named {
		if chatShape.MatchString(chat) {
			err = cmp.Or(err, add(chat))
		}
	}
	// A sampled chat gets its own override if none above reaches it: it was named
	// by title, or has a narrower threshold. The overrides point into c, so the
	// pointers tell whether one is in force.
	for _, key := range slices.Sorted(maps.Keys(c.chats)) {
		forced, offlineErr := cfg.Offline(&c.Model, nil)
		if err = cmp.Or(err, offlineErr); err != nil {
			return err
		}
		if p := in.policy(forced, c.chats[key]); p.ReplyThreshold != &c.Reply || p.NotForBotThreshold != &c.NotForBot {
			err = add(key)
		}
	}
	if err != nil {
		return err
	}
	if err := daemon.Override(cmd.Context(), cfg.DataDir, overrides, a.log); err != nil {
		return err
	}
	for _, o := range overrides {
		fmt.Fprintf(w, "Applied to %s: %s.\n", cmp.Or(o.Chat, "all chats"), cfg.Describe(o))
	}
	_, err = fmt.Fprintln(w, "The config is unchanged. Reset on the page takes this back.")
	return err
}
