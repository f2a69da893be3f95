package main

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/model"
	"gatebot/internal/model/providers"
	"gatebot/internal/offline/measure"
	"gatebot/internal/offline/replay"
	"gatebot/internal/offline/transcript"
)

var trainedID = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`)

func trainCommand(a *app) *cobra.Command {
	var f inputFlags
	var id string
	cmd := &cobra.Command{
		Use:   "train [FILE...]",
		Short: "Adapt a shipped model to your labels",
		Long: `Adapt builtin, onnx/gate-minilm or onnx/multilingual-minilm to labelled messages.
The result is saved as trained/<id> only if cross-validation says that it is
better. Each run starts from the shipped model, so give it all your labels.

` + inputHelp,
		Example: "  gatebot train chat.csv --name Jarvis --id family",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if id = strings.TrimPrefix(id, config.Trained+"/"); !trainedID.MatchString(id) {
				return usagef("--id is %q; use letters, digits, - and _", id)
			}
			t, err := a.train(cmd, &f, paths, id)
			if err != nil {
				return err
			}
			if f.json {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(t)
			}
			return t.write(cmd.OutOrStdout())
		},
	}
	f.add(cmd)
	cmd.Flags().StringVar(&id, "id", "mine", "save the model as trained/`id`")
	return cmd
}

// A training is what train reports.
type training struct {
	Base     string `json:"base"`
	Labelled int    `json:"labelled"`
	*model.Adaptation
	Kept bool   `json:"kept"`
	Name string `json:"model,omitempty"`
	Path string `json:"path,omitempty"`
}

func (a *app) train(cmd *cobra.Command, f *inputFlags, paths []string, id string) (*training, error) {
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, err
	}
	name, err := modelToTrain(cfg, f)
	if err != nil {
		return nil, usageError{err}
	}
	examples, err := readExamples(cmd, cfg, f, paths)
	if err != nil {
		return nil, err
	}
	base, free, err := providers.Trainable(cmd.Context(), cfg, name)
	if err != nil {
		return nil, err
	}
	defer free()

	a.log.Info("training", "model", name, "labels", len(examples))
	t := &training{Base: name, Labelled: len(examples)}
	if t.Adaptation, err = base.Adapt(cmd.Context(), examples); err != nil || t.Model == nil {
		return t, err
	}
	t.Kept, t.Name, t.Path = true, config.Trained+"/"+id, providers.TrainedPath(cfg, id)
	return t, t.Model.Save(t.Path)
}

func modelToTrain(cfg *config.Config, f *inputFlags) (string, error) {
	chosen, err := f.model()
	if err != nil {
		return "", err
	}
	name := cfg.Decision.Model
	if chosen != nil {
		if name, err = cfg.ResolveModel(*chosen); err != nil {
			return "", err
		}
	}
	return providers.Shipped(cfg, name)
}

// readExamples replays the chats through a gate that has no model, to learn
// each labelled message's scene and whether a rule decides it.
func readExamples(cmd *cobra.Command, cfg *config.Config, f *inputFlags, paths []string) ([]model.Example, error) {
	in, err := f.openInput(cmd, cfg, paths, transcript.StoredLabels)
	if err != nil {
		return nil, err
	}
	defer in.close()
	if cfg, err = cfg.Offline(new(config.Builtin), in.names); err != nil {
		return nil, err
	}
	policy := func(chat channels.Chat) gate.Policy { return measure.SamplePolicy(in.policy(cfg, chat)) }
	var examples []model.Example
	for step, err := range replay.New(gate.New(gate.Config{}), policy).Run(cmd.Context(), in.records) {
		if err != nil {
			return nil, err
		}
		if e, ok := model.ExampleOf(step); ok {
			examples = append(examples, e)
		}
	}
	if len(examples) == 0 {
		return nil, errNoLabels
	}
	return examples, nil
}

func (t *training) write(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "%d labelled messages. Heard and muted are of those that no rule decides.\n", t.Labelled)
	if t.Foreign > 0 {
		fmt.Fprintf(table, "Left out for being in a language that the model does not know: %d.\n", t.Foreign)
	}
	fmt.Fprintln(table, "\n\theard\tmuted\troute right")
	row := func(name string, s model.Standing) {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", name, s.Heard, s.Muted, s.Route)
	}
	row(t.Base, t.Before)
	row("trained (cross-validated)", t.After)
	if t.Kept {
		fmt.Fprintf(table, "\nThe trained model is better, and is saved as %s.\nTo use it, put this in the config:\n\n[decision]\nmodel = %q\n", t.Path, t.Name)
	} else {
		fmt.Fprintln(table, "\nThe trained model is not clearly better, so nothing was saved.\nLabel more messages, or move the threshold with gatebot calibrate.")
	}
	return table.Flush()
}
