package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gatebot/decision"
	"gatebot/internal/config"
	"gatebot/internal/model/providers"
	"gatebot/internal/offline/batch"
	"gatebot/internal/textfile"
)

type decideFlags struct {
	questions, model string
	state, stateFile string
	text, json       bool
	timeout          time.Duration
}

func decideCommand(a *app) *cobra.Command {
	var f decideFlags
	cmd := &cobra.Command{
		Use:   "decide [FILE]",
		Short: "Put typed questions to a model about one state or a batch",
		Long: `Put boolean, choice and score questions to a decision model. FILE, or standard
input, has one state a line as JSON: a string, an object or an array. The answers
come in the same order. The questions are a JSON file:

  {"spam": {"type": "boolean", "instructions": "Is this spam?",
            "criteria": {"true": "It is spam.", "false": "It is a real message."}},
   "desk": {"type": "choice", "instructions": "Who should handle it?",
            "criteria": {"billing": "About money.", "support": "About a fault."}},
   "rush": {"type": "score", "instructions": "How urgent is it?",
            "criteria": ["It can wait.", "It is urgent."]}}

Models trained for the gate, builtin among them, answer only the gate's own
questions. Others need a zero-shot or System One model.`,
		Example: `  gatebot decide --state "how long do you boil an egg?"
  gatebot decide -q examples/inbox-questions.json examples/inbox.jsonl --model typesafe/jev-latest --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.decide(cmd, &f, args) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.questions, "questions", "q", "", "the `file` of questions (default: the gate's)")
	flags.StringVar(&f.model, "model", "", "the decision `model`, in place of the config's")
	flags.StringVar(&f.state, "state", "", "one state, as JSON or plain `text`")
	flags.StringVar(&f.stateFile, "state-file", "", "one state, which is the whole of this `file`, or - for standard input")
	flags.BoolVar(&f.text, "text", false, "take each line of FILE as plain text")
	flags.BoolVar(&f.json, "json", false, "write JSON Lines")
	flags.DurationVar(&f.timeout, "timeout", decision.MaxTimeout, "how long each state may take")
	cmd.MarkFlagsMutuallyExclusive("state", "state-file", "text")
	return cmd
}

func (a *app) decide(cmd *cobra.Command, f *decideFlags, args []string) error {
	if f.timeout <= 0 || f.timeout > decision.MaxTimeout {
		return usagef("--timeout is %v; use more than 0s and %v at most", f.timeout, decision.MaxTimeout)
	}
	cfg, err := a.loadConfig()
	if err != nil {
		return err
	}
	name, err := f.modelName(cmd, cfg)
	if err != nil {
		return usageError{err}
	}
	b := &batch.Batch{Timeout: f.timeout, Parallel: 1, Log: a.log}
	if b.Questions, err = f.readQuestions(cfg); err != nil {
		return usageError{err}
	}
	states, closeStates, err := f.openStates(cmd, args)
	if err != nil {
		return err
	}
	defer closeStates()

	models := providers.New(a.log)
	defer models.Close()
	model, err := models.Model(cmd.Context(), cfg, name, true)
	if err != nil {
		return cmp.Or(cmd.Context().Err(), error(usageError{err}))
	}
	b.Provider, b.Model = model.Provider, model.ID
	if provider, _ := config.SplitModel(name); cfg.Decision.Providers[provider].URL != "" {
		b.Parallel = decision.RemoteLimit
	}
	write := b.WriteText
	if f.json {
		write = b.WriteJSON
	}
	return writeOutcomes(cmd.OutOrStdout(), b.Run(cmd.Context(), states), write)
}

func (f *decideFlags) modelName(cmd *cobra.Command, cfg *config.Config) (name string, err error) {
	if name = cfg.Decision.Model; cmd.Flags().Changed("model") {
		name, err = cfg.ResolveModel(f.model)
	}
	if err == nil && name == "" {
		err = errors.New("there is no model to ask; name one with --model")
	}
	return name, err
}

func (f *decideFlags) readQuestions(cfg *config.Config) ([]decision.Question, error) {
	if f.questions == "" {
		return cfg.Decision.Rubric.Questions(), nil
	}
	file, err := os.Open(f.questions)
	if err != nil {
		return nil, fmt.Errorf("cannot read the questions: %w", err)
	}
	defer file.Close()
	data, err := textfile.ReadAll(file, batch.MaxInput)
	if err != nil {
		return nil, fmt.Errorf("cannot read the questions: %w", err)
	}
	questions, err := batch.ParseQuestions(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.questions, err)
	}
	return questions, nil
}

func (f *decideFlags) openStates(cmd *cobra.Command, args []string) (_ iter.Seq2[batch.State, error], done func(), err error) {
	inline, path := cmd.Flags().Changed("state"), f.stateFile
	switch {
	case len(args) > 0 && (inline || path != ""):
		return nil, nil, usagef("give a FILE of states or one state, not both")
	case len(args) > 0:
		path = args[0]
	case !inline && path == "" && isTerminal(cmd.InOrStdin()):
		return nil, nil, usagef("name a FILE of states, or give one with --state")
	}

	var in io.ReadCloser
	switch {
	case inline:
		in = io.NopCloser(strings.NewReader(f.state))
	case path == "" || path == "-":
		in = io.NopCloser(stdin(cmd))
	default:
		if in, err = os.Open(path); err != nil {
			return nil, nil, fmt.Errorf("cannot read the states: %w", err)
		}
	}
	done = func() { _ = in.Close() }
	if !inline && f.stateFile == "" {
		return batch.Lines(in, f.text), done, nil
	}
	return batch.One(in), done, nil
}

// writeOutcomes writes them all, and then fails if any had no answer.
func writeOutcomes(w io.Writer, outcomes iter.Seq2[batch.Outcome, error], write func(io.Writer, batch.Outcome) error) error {
	var (
		total, failed int
		first         batch.Outcome
	)
	for o, err := range outcomes {
		if err == nil {
			err = write(w, o)
		}
		if err != nil {
			return err
		}
		if total++; o.Err != nil {
			if failed++; failed == 1 {
				first = o
			}
		}
	}
	switch {
	case total == 0:
		return errors.New("the input is empty, so there is nothing to decide")
	case failed > 0:
		return fmt.Errorf("%d of %d got no answer; line %d: %s", failed, total, first.Line, first.Problem())
	}
	return nil
}
