package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/spf13/cobra"
)

// app is what every command gets: the global flags and the log.
type app struct {
	configPath string
	logFormat  string
	logLevel   string
	log        *slog.Logger
}

// A usageError is a fault in the command line or the config. It exits with 2.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// execute runs one command line and returns the exit code.
func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{}
	started := false
	root := &cobra.Command{
		Use:           "gatebot",
		Short:         "Wake a group chat's AI assistant only for the messages that need it",
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
				return err
			}
			started = true
			a.log, err = newLogger(stderr, a.logFormat, a.logLevel)
			return err
		},
	}
	addVersionFlag(root)
	flags := root.PersistentFlags()
	flags.StringVarP(&a.configPath, "config", "c", "", "the config `file` (default: config.toml here, then in the user's config folder)")
	flags.StringVar(&a.logFormat, "log-format", "text", "text or json")
	flags.StringVar(&a.logLevel, "log-level", "info", "debug, info, warn or error")
	root.AddCommand(
		runCommand(a), reloadCommand(a), doctorCommand(a), forgetCommand(a),
		tryCommand(a), replayCommand(a), evalCommand(a), calibrateCommand(a), trainCommand(a),
		decideCommand(a), modelsCommand(a), versionCommand(),
	)
	a.addCompletions(root)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if a.log != nil && a.logFormat == "json" {
		a.log.Error(err.Error())
	} else {
		fmt.Fprintln(stderr, "gatebot:", err)
	}
	if !started {
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return 2
	}
	if errors.As(err, new(usageError)) {
		return 2
	}
	return 1
}
