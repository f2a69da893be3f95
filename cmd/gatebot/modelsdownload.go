package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"gatebot/internal/onnx/catalog"
	"gatebot/internal/onnx/ort"
)

func modelsDownloadCommand(a *app) *cobra.Command {
	var asJSON bool
	var origins []string
	cmd := &cobra.Command{
		Use:   "download ID",
		Short: "Download a model, and ONNX Runtime if there is none",
		Long: `Download a model from Hugging Face, or from the mirror in HF_ENDPOINT, and ONNX
Runtime if there is none. Run it again to resume, or to repair a corrupt file.
The ID "runtime" gets ONNX Runtime alone.`,
		Example:           "  gatebot models download " + catalog.Entries[0].ID,
		Args:              oneModel,
		ValidArgsFunction: completeModel,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(origins) == 0 || slices.ContainsFunc(origins, func(o string) bool { return !slices.Contains(ort.Origins, o) }) {
				return usagef("--runtime-from is %q; choose from %s", strings.Join(origins, ","), strings.Join(ort.Origins, ", "))
			}
			return a.downloadModel(cmd, args[0], origins, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write JSON Lines")
	cmd.Flags().StringSliceVar(&origins, "runtime-from", ort.Origins, "the `places` to try for ONNX Runtime, in order")
	return cmd
}

func (a *app) downloadModel(cmd *cobra.Command, id string, origins []string, asJSON bool) error {
	store, err := a.modelStore()
	if err != nil {
		return err
	}
	m, err := store.Model(id)
	if err != nil && id != catalog.RuntimeID {
		return usageError{err}
	}
	out, steps := cmd.OutOrStdout(), &stepBars{w: cmd.ErrOrStderr()}
	// The runtime comes first: it is small, and without it the model is no use.
	runtime, err := store.ProvideRuntime(cmd.Context(), origins, steps.report)
	if err == nil && id != catalog.RuntimeID {
		err = m.Download(cmd.Context(), steps.report)
	}
	steps.end()
	switch {
	case err != nil && cmd.Context().Err() != nil:
		return errors.New("interrupted; run the command again to resume")
	case err != nil:
		return err
	case id == catalog.RuntimeID && asJSON:
		return json.NewEncoder(out).Encode(map[string]string{"id": id, "version": runtime.Version, "path": runtime.Path})
	case asJSON:
		return json.NewEncoder(out).Encode(modelLineOf(m))
	}
	fmt.Fprintf(out, "ONNX Runtime %s is at %s\n", runtime.Version, runtime.Path)
	if id != catalog.RuntimeID {
		fmt.Fprintf(out, "%s is in %s\n\n", m.ID, m.Dir)
		fmt.Fprintf(out, nextSteps[m.Kind], m.ID)
	}
	return nil
}

// nextSteps says what to do with a model of each kind. A small zero-shot model
// passes nearly every message, so none is offered as the gate's.
var nextSteps = map[catalog.Kind]string{
	catalog.Encoder: `Try it:
  gatebot try --model onnx/%[1]s "how long do I boil an egg?"
Use it, in config.toml:
  [decision]
  model = "onnx/%[1]s"
`,
	catalog.ZeroShot: `Try it:
  gatebot models probe %[1]s
Use it for your own questions:
  gatebot decide --model onnx/%[1]s -q questions.json states.jsonl
`,
}

// stepBars shows a bar for each step of a download on a terminal, and a line anywhere else.
type stepBars struct {
	w    io.Writer
	step string
	bar  *progressbar.ProgressBar
}

func (s *stepBars) report(step string, done, total int64) {
	if step != s.step {
		s.end()
		s.step = step
		switch {
		case total == 0:
			fmt.Fprintln(s.w, step)
		case !isTerminal(s.w):
			fmt.Fprintf(s.w, "%s (%.1f MB)\n", step, float64(total)/1e6)
		default:
			s.bar = progressbar.NewOptions64(total,
				progressbar.OptionSetWriter(s.w), progressbar.OptionSetDescription(fmt.Sprintf("%-18s", step)),
				progressbar.OptionSetWidth(20), progressbar.OptionShowBytes(true), progressbar.OptionShowCount(),
				progressbar.OptionThrottle(100*time.Millisecond))
		}
	}
	if s.bar != nil {
		_ = s.bar.Set64(done)
	}
}

func (s *stepBars) end() {
	if s.bar != nil {
		fmt.Fprintln(s.w)
		s.bar = nil
	}
}
