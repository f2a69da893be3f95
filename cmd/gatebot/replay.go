package main

import (
	"bufio"
	"cmp"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"gatebot/gate"
	"gatebot/internal/offline/replay"
	"gatebot/internal/offline/transcript"
)

type replayFlags struct {
	inputFlags
	csv       bool
	separator string
}

func replayCommand(a *app) *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:   "replay [FILE...]",
		Short: "Show what the gate would do with a recorded chat",
		Long:  "Show what the gate would do with each message of a recorded chat. No agent is called.\n\n" + inputHelp,
		Example: `  gatebot replay examples/family.jsonl --name Jarvis --name Джарвис
  gatebot replay result.json --name Jarvis --handle jarvis_bot --csv > chat.csv`,
		RunE: func(cmd *cobra.Command, paths []string) error { return a.replay(cmd, &f, paths) },
	}
	f.add(cmd)
	cmd.Flags().BoolVar(&f.csv, "csv", false, "write a sheet with an empty label column, to fill in for eval, calibrate and train")
	cmd.Flags().StringVar(&f.separator, "separator", ",", "the `character` between cells: a comma, or a semicolon for Excel in Russian and most of Europe")
	cmd.MarkFlagsMutuallyExclusive("csv", "json")
	return cmd
}

func (a *app) replay(cmd *cobra.Command, f *replayFlags, paths []string) error {
	if f.separator != "," && f.separator != ";" {
		return usagef("--separator is %q; use ',' or ';'", f.separator)
	}
	j, in, err := a.openJudging(cmd, &f.inputFlags, paths, transcript.StoredMessages)
	if err != nil {
		return err
	}
	defer in.close()
	defer j.close()

	out := bufio.NewWriter(cmd.OutOrStdout())
	format, err := f.format(out, terminalWidth(cmd.OutOrStdout()))
	if err != nil {
		return err
	}
	watched := isTerminal(cmd.OutOrStdout())
	err = j.each(cmd, in.records, !watched, func(step replay.Step) error {
		if err := format.write(step); err != nil || !watched {
			return err
		}
		return out.Flush()
	})
	if err == nil {
		err = format.finish()
	}
	return cmp.Or(err, out.Flush())
}

// A replayFormat is one of the ways to write out a replay.
type replayFormat struct {
	write  func(replay.Step) error
	finish func() error
}

func (f *replayFlags) format(w io.Writer, width int) (replayFormat, error) {
	switch {
	case f.json:
		return replayFormat{func(step replay.Step) error { return writeVerdictLine(w, step) }, func() error { return nil }}, nil
	case f.csv:
		return sheetFormat(w, rune(f.separator[0]))
	}
	table := &replayTable{w: w, width: width}
	return replayFormat{table.write, table.finish}, nil
}

func sheetFormat(w io.Writer, separator rune) (replayFormat, error) {
	sheet, err := transcript.NewSheetWriter(w, separator, "action", "reason", "agent", "reply_percent", "model_label")
	write := func(step replay.Step) error {
		// A whole number reads the same in every locale, which a decimal does not.
		v, percent := step.Verdict, ""
		if v.Scores != nil {
			percent = strconv.FormatFloat(100*v.Scores.Reply, 'f', 0, 64)
		}
		var label gate.Label
		if step.Agent != "" && step.Label != "" { // the owner's own word on the route
			v.Agent, label = step.Agent, step.Label
		}
		return sheet.WriteLabelled(step.Message, label, string(v.Action), string(v.Reason), v.Agent, percent, string(v.Label()))
	}
	return replayFormat{write, sheet.Flush}, err
}
