package main

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"gatebot/internal/config"
	"gatebot/internal/daemon"
)

func runCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "run",
		Short: "Run the gate",
		Long: `Run the gate until it is stopped. gatebot reload, or SIGHUP, reloads the config.

With no config file it needs only TELEGRAM_BOT_TOKEN or DISCORD_BOT_TOKEN. It
then serves the proxy for your assistant, or with GATEBOT_AGENT_URL and
GATEBOT_ALLOW it calls an OpenAI-compatible agent itself.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			hangups := make(chan os.Signal, 1)
			signal.Notify(hangups, syscall.SIGHUP)
			cfg, err := a.loadRunConfig()
			if err != nil {
				return err
			}
			err = daemon.Run(cmd.Context(), cfg, daemon.Reloader{Load: a.loadRunConfig, Signals: hangups}, a.log, cmd.OutOrStdout())
			if errors.As(err, new(daemon.ConfigError)) {
				return usageError{err}
			}
			return err
		},
	}
}

func (a *app) loadRunConfig() (*config.Config, error) {
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, err
	}
	if err := cfg.CheckRun(); err != nil {
		return nil, usageError{err}
	}
	return cfg, nil
}
