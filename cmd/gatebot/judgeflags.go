package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gatebot/internal/config"
	"gatebot/internal/offline/transcript"
)

// judgeFlags are the flags of every command that judges messages offline.
type judgeFlags struct {
	models []string
	// nameLists holds each --name as typed.
	nameLists []string
	who       transcript.Assistant
	json      bool
}

func (f *judgeFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.models, "model", nil, "the decision `model`, in place of the config's")
	flags.StringArrayVar(&f.nameLists, "name", nil, "a `name` that people call the assistant, besides the config's (repeatable, or separated by commas)")
	flags.StringVar(&f.who.Handle, "handle", "", "the assistant's `username`")
	flags.BoolVar(&f.json, "json", false, "write JSON Lines")
}

// model returns the one --model, or nil for the config's.
func (f *judgeFlags) model() (*string, error) {
	switch len(f.models) {
	case 0:
		return nil, nil
	case 1:
		return &f.models[0], nil
	}
	return nil, usagef("give --model once; gatebot eval compares several")
}

// assistant returns who the flags and the config say the assistant is.
func (f *judgeFlags) assistant(cfg *config.Config) transcript.Assistant {
	who := f.who
	who.Names = slices.Concat(cfg.Names, f.givenNames())
	return who
}

// names returns the flags' names and the handle, which the daemon also takes for a name.
func (f *judgeFlags) names() []string {
	return config.WithNames(f.givenNames(), strings.TrimPrefix(f.who.Handle, "@"))
}

// givenNames splits each --name at commas, as GATEBOT_NAMES is split.
func (f *judgeFlags) givenNames() []string {
	var names []string
	for name := range strings.SplitSeq(strings.Join(f.nameLists, ","), ",") {
		names = config.WithNames(names, strings.TrimSpace(name))
	}
	return names
}
