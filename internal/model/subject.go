package model

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"sync"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/internal/model/scene"
)

// These were chosen on set-ups made from internal/model/data/topics.
const (
	// aboutWeight is how many examples a subject's description counts as.
	aboutWeight = 2
	// noneSimilarity is the similarity that a subject must beat to be picked.
	noneSimilarity = 0.18
	// exampleHandicap lets a near copy of one example decide, as after an owner's
	// correction, however unlike the other examples it is.
	exampleHandicap = 0.25
	// sharpness turns similarities into probabilities.
	sharpness = 16

	// The model learned what a general assistant is asked. "Is staging up?" is for
	// people then, but not beside an agent for servers. So a message that fits a
	// subject with at least this probability has ten times the odds of a request.
	plainSubject     = 0.9
	plainSubjectGain = math.Ln10
)

// maxCached bounds the embeddings kept, at about 27 MB.
const maxCached = 8000

// A SubjectPicker answers decision.SubjectQuestion by comparing the message with
// each option's description and examples. A model answers the other questions.
type SubjectPicker struct {
	model    *Model
	embedder Embedder

	mu sync.Mutex
	// cached holds the embeddings of descriptions and examples, by their text.
	cached map[string][]float32
}

// NewSubjectPicker returns a provider that adds the subject question to those of a model with a stack.
func NewSubjectPicker(model *Model, e Embedder) *SubjectPicker {
	return &SubjectPicker{model: model, embedder: e, cached: map[string][]float32{}}
}

func isSubject(q decision.Question) bool {
	return q.ID == decision.SubjectQuestion && q.Type == decision.Choice
}

func withoutSubject(questions []decision.Question) []decision.Question {
	return slices.DeleteFunc(slices.Clone(questions), isSubject)
}

// SupportsWithSubject is Supports for a model under a SubjectPicker.
func SupportsWithSubject(questions []decision.Question) error {
	return Supports(withoutSubject(questions))
}

// Decide implements decision.Provider.
func (p *SubjectPicker) Decide(ctx context.Context, req decision.Request) (decision.Result, error) {
	at := slices.IndexFunc(req.Questions, isSubject)
	if at < 0 {
		return p.model.Decide(ctx, req)
	}
	question := req.Questions[at]
	if err := SupportsWithSubject(req.Questions); err != nil {
		return decision.Result{}, err
	}
	s, err := scene.From(req.State)
	if err != nil {
		return decision.Result{}, unsupported(err.Error())
	}
	in, err := p.model.read(ctx, s)
	if err != nil {
		return decision.Result{}, err
	}
	if respelt, foreign := p.model.weights.Languages.Read(s); !foreign {
		s = respelt
	}
	picked, err := p.pick(ctx, s, question.Options)
	if err != nil {
		return decision.Result{}, err
	}
	z := p.model.weights.score(&in)
	if slices.Max(picked.Probabilities[:len(question.Options)-1]) >= plainSubject {
		z[needsReply] += plainSubjectGain
	}
	answers := answer(withoutSubject(req.Questions), z)
	answers[question.ID] = picked
	return decision.Result{Model: req.Model, Answers: answers}, nil
}

func (p *SubjectPicker) pick(ctx context.Context, s *scene.Scene, options []decision.Option) (decision.Answer, error) {
	message, err := p.embedder.Embed(ctx, subjectText(s))
	if err != nil {
		return decision.Answer{}, err
	}
	similarities := make([]float64, len(options))
	none := len(options) - 1
	similarities[none] = noneSimilarity
	for i, option := range options[:none] {
		if similarities[i], err = p.similarity(ctx, message, subjectOf(option), s.Assistant); err != nil {
			return decision.Answer{}, err
		}
	}
	best := slices.Index(similarities, slices.Max(similarities))
	return decision.Answer{Type: decision.Choice, Choice: options[best].Label, Probabilities: softmax(similarities)}, nil
}

// similarity is the cosine of a message's embedding with the mean of a subject's.
func (p *SubjectPicker) similarity(ctx context.Context, message []float32, subject decision.Subject, names []string) (float64, error) {
	sum, nearest := make([]float32, len(message)), -1.0
	for _, text := range slices.Concat(slices.Repeat([]string{subject.About}, aboutWeight), subject.Examples) {
		if strings.TrimSpace(text) == "" {
			continue
		}
		vector, err := p.embedOnce(ctx, text, names)
		if err != nil {
			return 0, err
		}
		for i, v := range vector {
			sum[i] += v
		}
		nearest = max(nearest, cosine(message, vector))
	}
	return max(cosine(message, sum), nearest-exampleHandicap), nil
}

func (p *SubjectPicker) embedOnce(ctx context.Context, text string, names []string) ([]float32, error) {
	p.mu.Lock()
	vector, ok := p.cached[text]
	p.mu.Unlock()
	if ok {
		return vector, nil
	}
	vector, err := p.embedder.Embed(ctx, subjectText(scene.New(channels.Message{Text: text}, nil, names)))
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.cached) >= maxCached {
		clear(p.cached)
	}
	p.cached[text] = vector
	return vector, nil
}

// subjectText leaves out the assistant's name, which says nothing of the subject.
func subjectText(s *scene.Scene) string {
	return cmp.Or(strings.TrimLeft(gistCalling(s, ""), ",:! "), ".")
}

// subjectOf also reads a description that is plain text. Without one, the label serves.
func subjectOf(option decision.Option) decision.Subject {
	if subject, ok := option.Description.(decision.Subject); ok {
		return subject
	}
	var about string
	if data, err := json.Marshal(option.Description); err == nil && json.Unmarshal(data, &about) != nil {
		about = string(data)
	}
	return decision.Subject{About: cmp.Or(about, option.Label)}
}

func cosine(a, b []float32) float64 {
	var ab, aa, bb float32
	for i, v := range a {
		ab, aa, bb = ab+v*b[i], aa+v*v, bb+b[i]*b[i]
	}
	return float64(ab) / math.Sqrt(float64(aa*bb)+1e-12)
}

func softmax(similarities []float64) []float64 {
	p, sum := make([]float64, len(similarities)), 0.0
	for i, s := range similarities {
		p[i] = math.Exp(sharpness * s)
		sum += p[i]
	}
	for i := range p {
		p[i] /= sum
	}
	return p
}
