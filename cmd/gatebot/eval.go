package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gatebot/internal/config"
	"gatebot/internal/offline/measure"
	"gatebot/internal/offline/replay"
	"gatebot/internal/offline/transcript"
)

var errNoLabels = errors.New("no message has a label; label some on the page, " +
	"or write a sheet with gatebot replay --csv and fill in its label column with yes or no")

func evalCommand(a *app) *cobra.Command {
	var f inputFlags
	var mistakes int
	cmd := &cobra.Command{
		Use:   "eval [FILE...]",
		Short: "Measure the gate on labelled messages",
		Long: `Measure the gate on labelled messages, beside an assistant that answers only to
tags, its name and replies. Give --model more than once to compare models.
Routing is scored on the messages that have an agent column or field.

` + inputHelp,
		Example: "  gatebot eval examples/family.jsonl --name Jarvis --name Джарвис",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if mistakes < 0 {
				return usagef("--mistakes is %d; use 0 or more", mistakes)
			}
			reports, err := a.eval(cmd, &f, paths, mistakes)
			if err != nil {
				return err
			}
			if !f.json {
				return measure.WriteReports(cmd.OutOrStdout(), reports)
			}
			for _, report := range reports {
				err = cmp.Or(err, json.NewEncoder(cmd.OutOrStdout()).Encode(report))
			}
			return err
		},
	}
	f.add(cmd)
	cmd.Flags().IntVar(&mistakes, "mistakes", 5, "how many of the worst mistakes of each kind to show")
	return cmd
}

func (a *app) eval(cmd *cobra.Command, f *inputFlags, paths []string, mistakes int) ([]*measure.Report, error) {
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, err
	}
	models := []*string{nil}
	if len(f.models) > 0 {
		models = nil
	}
	for _, model := range f.models {
		if _, err := cfg.ResolveModel(model); err != nil { // before the others have taken their time
			return nil, usageError{err}
		}
		models = append(models, &model)
	}
	in, err := f.openInput(cmd, cfg, paths, transcript.StoredLabels)
	if err != nil {
		return nil, err
	}
	defer in.close()
	if len(models) > 1 {
		if err := in.keepInMemory(); err != nil {
			return nil, err
		}
	}

	var reports []*measure.Report
	for _, model := range models {
		report := &measure.Report{Keep: mistakes}
		if err := a.evalModel(cmd, cfg, model, in, report); err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}

func (a *app) evalModel(cmd *cobra.Command, cfg *config.Config, model *string, in *input, report *measure.Report) error {
	j, err := a.newJudge(cmd.Context(), cfg, model, in)
	if err != nil {
		return err
	}
	defer j.close()

	used := map[string]bool{} // the config may give each chat its own
	err = j.each(cmd, in.records, true, func(step replay.Step) error {
		if !step.Own() {
			used[cmp.Or(step.Input.Policy.Model, "none")] = true
		}
		if s := step.Verdict.Scores; s != nil {
			used[s.Model] = true // which may be the fallback
		}
		report.Add(step)
		return nil
	})
	if err == nil && report.Labelled == 0 && report.Routing == nil {
		return errNoLabels
	}
	report.Model = strings.Join(slices.Sorted(maps.Keys(used)), "+")
	return err
}
