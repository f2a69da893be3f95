package main

import (
	"cmp"
	"context"
	"iter"
	"log/slog"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/model/providers"
	"gatebot/internal/offline/replay"
	"gatebot/internal/offline/transcript"
	"gatebot/internal/owner/explain"
)

// A judge is the daemon's gate, set up to run over recorded messages.
type judge struct {
	gate   *gate.Gate
	policy func(channels.Chat) gate.Policy
	log    *slog.Logger
	close  func()
	// live is replay.Replay.Live.
	live bool
}

// newJudge loads the model that is to judge the input. A nil model is the config's.
func (a *app) newJudge(ctx context.Context, cfg *config.Config, model *string, in *input) (*judge, error) {
	cfg, err := a.withOverrides(ctx, cfg).Offline(model, in.names)
	if err != nil {
		return nil, usageError{err}
	}
	models := providers.New(a.log)
	g, err := models.Gate(ctx, cfg, providers.Options{Wait: true, AlwaysAsk: true})
	if err != nil {
		models.Close()
		return nil, cmp.Or(ctx.Err(), error(usageError{err}))
	}
	policy := func(c channels.Chat) gate.Policy { return in.policy(cfg, c) }
	return &judge{gate: g, policy: policy, log: a.log, close: models.Close}, nil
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
	j, err := a.newJudge(cmd.Context(), cfg, model, in)
	if err != nil {
		in.close()
		return nil, nil, err
	}
	return j, in, nil
}

// run replays records, and warns once of each cause for having no decision.
func (j *judge) run(ctx context.Context, records transcript.Records) iter.Seq2[replay.Step, error] {
	return func(yield func(replay.Step, error) bool) {
		warned := map[string]bool{}
		warn := func(what string, cause decision.Cause, detail string) {
			if cause != "" && !warned[what+string(cause)] {
				warned[what+string(cause)] = true
				j.log.Warn(what+": "+explain.Cause(cause), "cause", cause, "detail", detail)
			}
		}
		r := replay.New(j.gate, j.policy)
		r.Live = j.live
		for step, err := range r.Run(ctx, records) {
			warn("no decision", step.Verdict.Cause, step.Verdict.Detail)
			if c := step.Verdict.Confirmation; c != nil {
				warn("no confirmation", c.Cause, c.Detail)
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
