package main

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"iter"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/explain"
	"gatebot/internal/providers"
	"gatebot/internal/replay"
	"gatebot/internal/transcript"
)

// judgeFlags are the flags of every command that judges messages offline.
type judgeFlags struct {
	models []string
	who    transcript.Assistant
	json   bool
}

func (f *judgeFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.models, "model", nil, "the decision `model`, in place of the config's")
	flags.StringArrayVar(&f.who.Names, "name", nil, "a `name` that people call the assistant, besides the config's (repeatable)")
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
	who.Names = slices.Concat(cfg.Names, who.Names)
	return who
}

// names returns the flags' names and the handle, which the daemon also takes for a name.
func (f *judgeFlags) names() []string {
	return withNames(slices.Clone(f.who.Names), strings.TrimPrefix(f.who.Handle, "@"))
}

func withNames(names []string, more ...string) []string {
	for _, name := range more {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// A judge is the daemon's gate, set up to run over recorded messages.
type judge struct {
	gate   *gate.Gate
	policy func(channels.Chat) gate.Policy
	log    *slog.Logger
	close  func()
	// configPath is "" if the settings come from the environment.
	configPath string
}

// newJudge loads the model, which is the config's if nil.
func (a *app) newJudge(ctx context.Context, cfg *config.Config, model *string, names []string) (*judge, error) {
	cfg, err := cfg.Offline(model, names)
	if err != nil {
		return nil, usageError{err}
	}
	models := providers.New(a.log)
	g, err := models.Gate(ctx, cfg, providers.Options{Wait: true, AlwaysAsk: true})
	if err != nil {
		models.Close()
		return nil, cmp.Or(ctx.Err(), error(usageError{err}))
	}
	policy := func(c channels.Chat) gate.Policy { return cfg.Policy(c) }
	return &judge{gate: g, policy: policy, log: a.log, close: models.Close, configPath: cfg.Path}, nil
}

// openJudging opens the input and the one model that is to judge it. Close both.
func (a *app) openJudging(cmd *cobra.Command, f *inputFlags, paths []string, fromStore storeReader) (*judge, *input, error) {
	model, err := f.model()
	if err != nil {
		return nil, nil, err
	}
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, nil, err
	}
	in, err := f.openInput(cmd, cfg, paths, fromStore)
	if err != nil {
		return nil, nil, err
	}
	j, err := a.newJudge(cmd.Context(), cfg, model, in.names)
	if err != nil {
		in.close()
		return nil, nil, err
	}
	return j, in, nil
}

// run replays records, and warns once of each cause for having no decision.
func (j *judge) run(ctx context.Context, records transcript.Records) iter.Seq2[replay.Step, error] {
	return func(yield func(replay.Step, error) bool) {
		warned := map[decision.Cause]bool{"": true}
		for step, err := range replay.New(j.gate, j.policy).Run(ctx, records) {
			if v := step.Verdict; !warned[v.Cause] {
				warned[v.Cause] = true
				j.log.Warn("no decision: "+explain.Cause(v.Cause), "cause", v.Cause, "detail", v.Detail)
			}
			if !yield(step, err) {
				return
			}
		}
	}
}

// each calls add with every step. With count set, a terminal shows how far it has got.
func (j *judge) each(cmd *cobra.Command, records transcript.Records, count bool, add func(replay.Step) error) error {
	progress := progressbar.NewOptions(-1,
		progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionSetVisibility(count && isTerminal(cmd.ErrOrStderr())),
		progressbar.OptionSetDescription("judging"), progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0))
	defer func() { _ = progress.Finish() }()
	for step, err := range j.run(cmd.Context(), records) {
		if err == nil {
			err = add(step)
		}
		if err != nil {
			return err
		}
		_ = progress.Add(1)
	}
	return nil
}

// thresholds returns those that the step's scores were held against.
func (j *judge) thresholds(step replay.Step) gate.Thresholds {
	if step.Verdict.Scores == nil {
		return gate.Thresholds{}
	}
	return j.gate.Thresholds(step.Verdict.Scores.Model, step.Input.Policy)
}

// A verdictLine is what replay and try write with --json.
type verdictLine struct {
	Chat   string         `json:"chat"`
	ID     string         `json:"id"`
	Action gate.Action    `json:"action"`
	Reason gate.Reason    `json:"reason"`
	Agent  string         `json:"agent"`
	PReply *float64       `json:"p_reply,omitempty"`
	Label  gate.Label     `json:"label,omitempty"`
	Model  string         `json:"model,omitempty"`
	Rubric string         `json:"rubric,omitempty"`
	Cause  decision.Cause `json:"cause,omitempty"`
}

func writeVerdictLine(w io.Writer, step replay.Step) error {
	if step.Own() {
		return nil
	}
	v := step.Verdict
	line := verdictLine{
		Chat: step.Message.Chat.Key(), ID: step.Message.ID,
		Action: v.Action, Reason: v.Reason, Agent: v.Agent, Label: v.Label(), Rubric: v.Rubric,
	}
	if v.Reason == gate.ReasonUnavailable {
		line.Cause = v.Cause
	}
	if s := v.Scores; s != nil {
		line.PReply, line.Model = &s.Reply, s.Model
	}
	return json.NewEncoder(w).Encode(line)
}
