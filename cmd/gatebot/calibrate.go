package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/offline/measure"
	"gatebot/internal/offline/replay"
	"gatebot/internal/offline/transcript"
)

func calibrateCommand(a *app) *cobra.Command {
	var f inputFlags
	var heard string
	var apply bool
	cmd := &cobra.Command{
		Use:   "calibrate [FILE...]",
		Short: "Pick thresholds from labelled messages",
		Long: `Pick the thresholds that drop the most chatter while still hearing the wanted
share of requests. Twenty or thirty labelled messages are enough to start with.
--apply puts them in force at once, for the chats that --chat names or else for
all. They are kept in the data folder, and the config file is left alone.

` + inputHelp,
		Example: "  gatebot calibrate --apply\n  gatebot calibrate chat.csv --name Jarvis --heard 90",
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
			out := cmd.OutOrStdout()
			switch {
			case f.json:
				err, out = json.NewEncoder(out).Encode(c.Calibration), cmd.ErrOrStderr()
			case apply:
				_, err = fmt.Fprintln(out, c.Summary())
			default:
				err = c.WriteConfig(out, len(f.models) > 0)
			}
			if err != nil || !apply {
				return err
			}
			return a.apply(cmd, out, c, in, f.chats)
		},
	}
	f.add(cmd)
	cmd.Flags().StringVar(&heard, "heard", "95", "the `percent` of messages needing a reply that should pass")
	cmd.Flags().BoolVar(&apply, "apply", false, "put the thresholds in force")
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

func (j *judge) calibrate(cmd *cobra.Command, records transcript.Records, wanted float64) (c calibrated, err error) {
	policy := j.policy
	j.policy = func(chat channels.Chat) gate.Policy { return measure.SamplePolicy(policy(chat)) }

	var (
		sample   measure.Sample
		labelled bool
		model    string
		current  gate.Thresholds
	)
	c.chats = map[string]channels.Chat{}
	err = j.each(cmd, records, true, func(step replay.Step) error {
		if step.Own() || step.Label == "" {
			return nil
		}
		labelled = true
		sample.Add(step)
		if measure.ByThresholds(step.Verdict) {
			c.chats[step.Message.Chat.Key()] = step.Message.Chat
		}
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
			return usagef("these chats have different thresholds; choose with --chat")
		}
		return nil
	})
	if err != nil {
		return c, err
	}
	if !labelled {
		return c, errNoLabels
	}
	c.Calibration, err = sample.Calibrate(model, wanted, current)
	return c, err
}
