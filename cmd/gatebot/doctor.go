package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/spf13/cobra"

	"gatebot/internal/owner/doctor"
	"gatebot/internal/owner/explain"
)

func doctorCommand(a *app) *cobra.Command {
	var (
		options doctor.Options
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the whole set-up, and say how to fix each fault",
		Long: `Check the config, the data folder, the bot accounts, and each model and agent.
It is safe while gatebot runs: it takes no messages and posts none. Each model
judges one made-up message, and a transcription server gets half a second of silence.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var findings iter.Seq[doctor.Finding]
			if cfg, err := a.loadConfig(); err != nil {
				findings = slices.Values(doctor.Mistakes(err))
			} else {
				findings = doctor.Check(cmd.Context(), cfg, options)
			}
			err := writeFindings(cmd.OutOrStdout(), findings, asJSON)
			return errors.Join(err, cmd.Context().Err())
		},
	}
	cmd.Flags().BoolVar(&options.AskAgents, "ask-agents", false, "send each HTTP agent a test message, which costs it a turn")
	cmd.Flags().BoolVar(&asJSON, "json", false, "write JSON Lines")
	return cmd
}

// writeFindings writes them all, and then fails if any check did.
func writeFindings(w io.Writer, findings iter.Seq[doctor.Finding], asJSON bool) error {
	failures, inConfig := 0, false
	for f := range findings {
		if err := writeFinding(w, f, asJSON); err != nil {
			return err
		}
		if f.Status == doctor.Fail {
			failures++
			inConfig = inConfig || f.Subject == doctor.SubjectConfig
		}
	}
	if failures == 0 {
		return nil
	}
	err := fmt.Errorf("%d of the checks failed", failures)
	if inConfig {
		return usageError{err}
	}
	return err
}

func writeFinding(w io.Writer, f doctor.Finding, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(w).Encode(f)
	}
	text := fmt.Sprintf("%-4s  %s: %s\n", f.Status, f.Subject, explain.OneLine(f.Detail, 1000))
	if f.Fix != "" {
		text += "      fix: " + explain.OneLine(f.Fix, 1000) + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}
