//go:build onnx

package onnxtest

import (
	"math"
	"slices"
	"testing"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/model"
	"gatebot/internal/onnx/encoder"
)

func TestTunedModelDecidesInNineLanguages(t *testing.T) {
	g, cfg := openGate(t, tunedID)
	for request, chatter := range map[string]string{
		"how many calories are in a kiwi?":   "running late, start without me",
		"сколько калорий в киви?":            "опаздываю, начинайте без меня",
		"¿qué vitaminas tiene un kiwi?":      "llego tarde, empezad sin mí",
		"wie viele Kalorien hat eine Kiwi?":  "komme später, fangt ohne mich an",
		"combien de calories dans un kiwi ?": "je suis en retard, commencez sans moi",
		"quantas calorias tem um kiwi?":      "estou atrasado, comecem sem mim",
		"quante calorie ha un kiwi?":         "sono in ritardo, iniziate senza di me",
		"скільки калорій містить один ківі?": "запізнююсь, починайте без мене",
		"一个猕猴桃有多少卡路里？":                       "我要迟到了，你们先开始",
	} {
		for text, want := range map[string]bool{request: true, chatter: false} {
			in := gate.Input{Policy: cfg.Policy(channels.Chat{}), Messages: []channels.Message{{Text: text}}}
			if v := g.Judge(t.Context(), in); v.Scores == nil || v.Passed() != want {
				t.Errorf("%q: got %s, %+v", text, v.Reason, v.Scores)
			}
		}
	}
}

func openTuned(t *testing.T) (gateEncoder, subjects *encoder.Encoder) {
	dir, _ := downloaded(t, tunedID)
	gateEncoder, subjects, err := encoder.OpenTuned(dir, 1)
	check(t, err)
	t.Cleanup(func() {
		check(t, gateEncoder.Close())
		check(t, subjects.Close())
	})
	return gateEncoder, subjects
}

func TestSubjectIsPickedAcrossLanguages(t *testing.T) {
	gateEncoder, subjects := openTuned(t)
	picker := model.NewSubjectPicker(model.ForTuned().With(gateEncoder), subjects)
	question := decision.Question{ID: decision.SubjectQuestion, Type: decision.Choice, Options: []decision.Option{
		{Label: "home", Description: decision.Subject{About: "Lights and heating.", Examples: []string{"make it warmer", "lamp on"}}},
		{Label: "code", Description: decision.Subject{About: "Programming.", Examples: []string{"fix this bug", "check my commit"}}},
		{Label: "none"},
	}}
	for text, want := range map[string]string{
		"выключи лампу в коридоре": "home", "apaga la luz del baño": "home", "почему скрипт выдаёт исключение": "code",
		"who won the world cup in 1998": "none",
	} {
		result, err := picker.Decide(t.Context(), decision.Request{State: text, Questions: []decision.Question{question}})
		if check(t, err); result.Answers[question.ID].Choice != want {
			t.Errorf("%q: got %+v", text, result.Answers)
		}
	}
}

func TestTunedGraphStaysCloseToTheTrainedWeights(t *testing.T) {
	reference := python[[]float64](t, "with_tuning.py", "log-odds", published(t, encoderID))
	e, _ := openTuned(t)
	g, cfg := openGate(t, tunedID)
	var distances []float64
	for _, step := range judged(t, g, cfg, 50) {
		text := model.TunedText(sceneOf(step))
		got, err := e.Embed(t.Context(), text)
		check(t, err)
		for i, want := range reference(text) {
			distances = append(distances, math.Abs(want-float64(got[i])))
		}
	}
	slices.Sort(distances)
	t.Logf("the median difference in log-odds is %.3f", distances[len(distances)/2])
	within(t, distances[len(distances)-1], 1.5)
}
