package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"gatebot/internal/catalog"
	"gatebot/internal/ort"
)

func modelsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "models",
		Short: "List, download and probe the models that run on this machine",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(modelsListCommand(a), modelsDownloadCommand(a), modelsProbeCommand(a))
	return cmd
}

func (a *app) modelStore() (catalog.Store, error) {
	cfg, err := a.loadConfig()
	if err != nil {
		return catalog.Store{}, err
	}
	return catalog.NewStore(cfg.Decision.ONNX.Dir, cfg.Decision.ONNX.Runtime), nil
}

// oneModel is the argument check of a command that takes a model's id.
func oneModel(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("name one model, such as %s; `gatebot models list` shows them all", catalog.Entries[0].ID)
	}
	return nil
}

func completeModel(*cobra.Command, []string, string) (ids []string, _ cobra.ShellCompDirective) {
	for _, e := range catalog.Entries {
		ids = append(ids, e.ID)
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

// A modelLine is a line of `models list --json` and `models download --json`.
type modelLine struct {
	ID            string       `json:"id"`
	Kind          catalog.Kind `json:"kind"`
	Recommended   bool         `json:"recommended"`
	Downloaded    bool         `json:"downloaded"`
	Languages     string       `json:"languages"`
	License       string       `json:"license"`
	Source        string       `json:"source"`
	DownloadBytes int64        `json:"download_bytes"`
	DiskBytes     int64        `json:"disk_bytes"`
	Path          string       `json:"path"`
}

func modelLineOf(m catalog.Model) modelLine {
	fetched, kept := m.Sizes()
	return modelLine{m.ID, m.Kind, m.Recommended, m.Present(), m.Languages, m.License, m.Repo, fetched, kept, m.Dir}
}

func modelsListCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show the models that can be downloaded",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			store, err := a.modelStore()
			if err != nil {
				return err
			}
			if !asJSON {
				return writeModelTable(cmd.OutOrStdout(), store)
			}
			for _, m := range store.Models() {
				if err := json.NewEncoder(cmd.OutOrStdout()).Encode(modelLineOf(m)); err != nil {
					return err
				}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write JSON Lines")
	return cmd
}

func writeModelTable(w io.Writer, store catalog.Store) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tANSWERS\tLANGUAGES\tDOWNLOAD\tON DISK\tSTATUS")
	for _, m := range store.Models() {
		answers, status := "any question", "not downloaded"
		if m.Kind == catalog.Encoder {
			answers = "the gate's questions"
		}
		if m.Present() {
			status = "downloaded"
		}
		if m.Recommended {
			status += ", recommended"
		}
		fetched, kept := m.Sizes()
		fmt.Fprintf(table, "%s\t%s\t%s\t%d MB\t%d MB\t%s\n", m.ID, answers, m.Languages, fetched/1e6, kept/1e6, status)
	}
	fmt.Fprintf(table, "\n`gatebot models download ID` saves one in %s. Its name as a model is onnx/ID.\n", store.Dir)
	return table.Flush()
}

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
		fmt.Fprintf(out, "%s is in %s\n\nTry it:\n  gatebot try --model onnx/%[1]s \"how long do I boil an egg?\"\n", m.ID, m.Dir)
		fmt.Fprintf(out, "Use it, in config.toml:\n  [decision]\n  model = \"onnx/%s\"\n", m.ID)
		if m.Timeout > 0 {
			fmt.Fprintf(out, "  timeout = %q  # it is too slow for the default, in `gatebot try` too\n", m.Timeout)
		}
	}
	return nil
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
