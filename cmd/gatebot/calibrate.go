package main

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/offline/measure"
	"gatebot/internal/offline/replay"
	"gatebot/internal/offline/transcript"
)

const noConfigYet = "# There is no config file yet. One replaces the token and GATEBOT_ variables, so put those in it too; see config.toml.example.\n"

func calibrateCommand(a *app) *cobra.Command {
	var f inputFlags
	var heard string
	cmd := &cobra.Command{
		Use:   "calibrate [FILE...]",
		Short: "Pick thresholds from labelled messages",
		Long: `Pick the thresholds that drop the most chatter while still hearing the wanted
share of requests, and print them as lines for the config. Twenty or thirty
labelled messages are enough to start with.

` + inputHelp,
		Example: "  gatebot calibrate chat.csv --name Jarvis --heard 90",
		RunE: func(cmd *cobra.Command, paths []string) error {
			wanted, err := parseHeard(heard)
			if err != nil {
				return err
			}
			j, in, err := a.openJudging(cmd, &f, paths, transcript.StoredLabels)
			if err != nil {
				return err
			}
			defer in.close()
			defer j.close()
			c, err := j.calibrate(cmd, in.records, wanted)
			if err != nil {
				return err
			}
			if f.json {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(c)
			}
			if err := c.WriteConfig(cmd.OutOrStdout(), len(f.models) > 0); err != nil || j.configPath != "" {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), noConfigYet)
			return err
		},
	}
	f.add(cmd)
	cmd.Flags().StringVar(&heard, "heard", "95", "the `percent` of messages needing a reply that should pass")
	return cmd
}

// parseHeard takes 95, 95% and 0.95 alike.
func parseHeard(text string) (float64, error) {
	number, percent := strings.CutSuffix(strings.ReplaceAll(text, ",", "."), "%")
	rate, err := strconv.ParseFloat(number, 64)
	if percent || rate > 1 {
		rate /= 100
	}
	if err == nil && rate > 0 && rate <= 1 {
		return rate, nil
	}
	return 0, usagef("--heard is %q; give a percentage, such as 95", text)
}

func (j *judge) calibrate(cmd *cobra.Command, records transcript.Records, wanted float64) (*measure.Calibration, error) {
	policy := j.policy
	j.policy = func(chat channels.Chat) gate.Policy { return measure.SamplePolicy(policy(chat)) }

	var (
		sample   measure.Sample
		labelled bool
		model    string
		current  gate.Thresholds
	)
	err := j.each(cmd, records, true, func(step replay.Step) error {
		if step.Own() || step.Label == "" {
			return nil
		}
		labelled = true
		sample.Add(step)
		p := step.Input.Policy
		switch limits := j.gate.Thresholds(p.Model, p); {
		case step.Verdict.Reason == gate.ReasonGateOff:
			return usagef("no model judges some of these messages; name one with --model, or choose with --chat")
		case !measure.ByThresholds(step.Verdict):
		case model == "":
			model, current = p.Model, limits
		case model != p.Model:
			return usagef("both %s and %s judge these messages, and thresholds belong to one model; choose with --model or --chat", model, p.Model)
		case limits.Reply != current.Reply || limits.NotForBot != current.NotForBot:
			return usagef("the config gives these chats different thresholds; choose with --chat")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !labelled {
		return nil, errNoLabels
	}
	return sample.Calibrate(model, wanted, current)
}
