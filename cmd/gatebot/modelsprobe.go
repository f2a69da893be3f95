package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/model/providers"
	"gatebot/internal/model/scene"
	"gatebot/internal/offline/batch"
	"gatebot/internal/onnx/catalog"
)

const probeText = "Does anyone know what time the pharmacy closes? I need it in ten minutes!"

// probeQuestions has one question of each type.
var probeQuestions = []decision.Question{
	{ID: "asks", Type: decision.Boolean, Options: []decision.Option{
		{Label: "true", Description: "Someone is asking for information."},
		{Label: "false", Description: "Someone is saying thank you."},
	}},
	{ID: "topic", Type: decision.Choice, Options: []decision.Option{
		{Label: "sport", Description: "This is about football."},
		{Label: "shops", Description: "This is about a shop's opening hours."},
		{Label: "food", Description: "This is about cooking."},
	}},
	{ID: "urgency", Type: decision.Score, Options: []decision.Option{
		{Description: "It can wait until next month."},
		{Description: "It is needed this week."},
		{Description: "It is needed right now."},
	}},
}

// A probeLine is a line of `models probe --json`.
type probeLine struct {
	Question string `json:"question"`
	batch.Answer
	Milliseconds float64 `json:"ms"`
}

func modelsProbeCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "probe ID",
		Short:             "Ask a model, or the one in a folder, a question of each type",
		Example:           "  gatebot models probe " + catalog.Entries[0].ID + "\n  gatebot models probe ./my-gliclass",
		Args:              oneModel,
		ValidArgsFunction: completeModel,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.probeModel(cmd, strings.TrimPrefix(args[0], config.Onnx+"/"), asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write JSON Lines")
	return cmd
}

func (a *app) probeModel(cmd *cobra.Command, id string, asJSON bool) error {
	cfg, err := a.loadConfig()
	if err != nil {
		return err
	}
	entry, err := catalog.NewStore(cfg.Decision.ONNX.Dir, "").Model(id)
	if err != nil {
		return usageError{err}
	}
	var state any = probeText
	questions, note := probeQuestions, ""
	if entry.Kind == catalog.Encoder {
		state, questions = &scene.Scene{Message: scene.Turn{Text: probeText}}, gate.DefaultRubric().Questions()
		note = "score    not asked: this model answers only the gate's questions\n"
	}

	models := providers.New(slog.New(slog.DiscardHandler)) // a failure to load comes back as the first answer
	defer models.Close()
	start := time.Now()
	m, err := models.Model(cmd.Context(), cfg, config.Onnx+"/"+id, true)
	if err != nil {
		return err
	}
	report := fmt.Sprintf("%s loaded in %v\n%q\n", entry.ID, time.Since(start).Round(time.Millisecond), probeText)
	out := cmd.OutOrStdout()
	for _, q := range questions {
		start := time.Now()
		result, err := m.Provider.Decide(cmd.Context(), decision.Request{
			Model: m.ID, State: state, Questions: []decision.Question{q}, Purpose: "probe", Rubric: "1",
		})
		if unavailable, ok := errors.AsType[*decision.Unavailable](err); ok {
			return errors.New(cmp.Or(unavailable.Detail, string(unavailable.Cause)))
		} else if err != nil {
			return err
		}
		answer, ms := result.Answers[q.ID], float64(time.Since(start).Microseconds())/1000
		if !asJSON {
			report += fmt.Sprintf("%-8s %-8s %-18s %6.1f ms\n", q.Type, q.ID, batch.InWords(q, answer), ms)
		} else if err := json.NewEncoder(out).Encode(probeLine{q.ID, batch.AnswerOf(q, answer), ms}); err != nil {
			return err
		}
	}
	if !asJSON {
		_, err = fmt.Fprint(out, report, note)
	}
	return err
}
