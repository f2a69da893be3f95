package providers

import (
	"context"
	"errors"
	"fmt"

	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/model"
)

// A source is what is known of a model without loading it.
type source struct {
	// id is the provider's own name for the model.
	id         string
	thresholds gate.Thresholds
	// supports says why the model can never answer some questions. Nil takes any.
	supports func([]decision.Question) error

	// A model that is ready at once has a provider, already guarded.
	provider decision.Provider
	// A slow one has load instead. Sources with equal keys share what it loads,
	// so the key is a comparable value that holds all that load depends on.
	load func(context.Context) (loaded, error)
	key  any
}

// source finds a model by its name. Each kind of model has a case here.
func (r *Registry) source(cfg *config.Config, name string) (source, error) {
	switch provider, id := config.SplitModel(name); provider {
	case config.Builtin:
		return builtin(), nil
	case config.Onnx:
		return onnx(cfg, id)
	case config.Trained:
		return trained(cfg, id), nil
	default:
		if server, ok := cfg.Decision.Providers[provider]; ok {
			return r.remote(provider, server, id), nil
		}
		return source{}, fmt.Errorf("there is no model %q", name)
	}
}

func builtin() source {
	m := model.Builtin()
	return source{
		id: config.Builtin, thresholds: m.Thresholds(), supports: model.Supports,
		provider: decision.Guard(m, decision.GuardOptions{}),
	}
}

// canAnswer says why the model can never answer the rubric.
func (s source) canAnswer(rubric gate.Rubric) error {
	questions := rubric.Questions()
	err := decision.Request{Questions: questions, Purpose: "gate", Rubric: rubric.Version}.Validate()
	if err == nil && s.supports != nil {
		err = s.supports(questions)
	}
	if unavailable, ok := errors.AsType[*decision.Unavailable](err); ok {
		return errors.New(unavailable.Detail)
	}
	return err
}

// canPickSubject says why the model can never answer decision.SubjectQuestion.
func (s source) canPickSubject() error {
	question := decision.Question{ID: decision.SubjectQuestion, Type: decision.Choice, Options: []decision.Option{
		{Label: "agent", Description: decision.Subject{About: "A subject."}}, {Label: "none"},
	}}
	if s.supports != nil && s.supports([]decision.Question{question}) != nil {
		return fmt.Errorf("it cannot read subjects; run `gatebot models download %s`, and set decision.model to onnx/%[1]s", model.TunedID)
	}
	return nil
}
