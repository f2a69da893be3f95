package main

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"gatebot/internal/onnx/catalog"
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
