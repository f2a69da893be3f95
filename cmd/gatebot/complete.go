package main

import (
	"slices"

	"github.com/spf13/cobra"

	"gatebot/internal/config"
	"gatebot/internal/onnx/catalog"
)

// addCompletions teaches the shell the values of flags, on cmd and all below it.
func (a *app) addCompletions(cmd *cobra.Command) {
	words := func(values ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
	}
	for flag, complete := range map[string]cobra.CompletionFunc{
		"model":      a.completeModelName,
		"log-format": words("text", "json"),
		"log-level":  words("debug", "info", "warn", "error"),
	} {
		_ = cmd.RegisterFlagCompletionFunc(flag, complete) // fails where there is no such flag
	}
	for _, sub := range cmd.Commands() {
		a.addCompletions(sub)
	}
}

func (a *app) completeModelName(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	names := []string{config.Builtin, config.TypeSafe + "/jev-latest"}
	for _, m := range catalog.Entries {
		names = append(names, config.Onnx+"/"+m.ID)
	}
	if cfg, err := a.loadConfig(); err == nil {
		names = append(names, cfg.Models()...)
	}
	slices.Sort(names)
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
}
