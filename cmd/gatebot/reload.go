package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gatebot/internal/config"
	"gatebot/internal/daemon"
)

func reloadCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "reload",
		Short: "Have the running gate read its config again",
		Long: `Have the running gate read its config again. If the config has a mistake, or
changes a key that takes a restart, this says so and the old one stays in force.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// The daemon is the judge of the config, since it may have other variables than this shell.
			dataDir := config.DataDirOf(a.configPath)
			if cfg, err := config.Load(a.configPath); err == nil {
				dataDir = cfg.DataDir
			} else if dataDir == "" {
				return usageError{err}
			}
			err := daemon.Reload(cmd.Context(), dataDir)
			if errors.As(err, new(daemon.ConfigError)) {
				return usagef("the config was not reloaded, and the old one stays in force:\n%w", err)
			} else if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "Reloaded the config.")
			return err
		},
	}
}
