package model

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/model/scene"
	"gatebot/internal/offline/replay"
	"gatebot/internal/offline/transcript"
)

// sceneOf takes a sender and a text for each message. The last is the one to judge.
func sceneOf(lines ...string) *scene.Scene {
	var chat []*channels.Message
	at := time.Unix(1e9, 0)
	for line := range slices.Chunk(lines, 2) {
		at = at.Add(20 * time.Second)
		m := &channels.Message{Sender: channels.Sender{ID: line[0], Name: line[0]}, Text: line[1], Time: at}
		if line[0] == "Friday" {
			m.Sender.Role = channels.Assistant
		}
		chat = append(chat, m)
	}
	return scene.New(*chat[len(chat)-1], chat[:len(chat)-1], []string{"Friday"})
}

func decide(m *Model, state any) (decision.Result, error) {
	return m.Decide(context.Background(), decision.Request{State: state, Questions: rubric})
}

func pReply(t testing.TB, m *Model, state any) float64 {
	t.Helper()
	result, err := decide(m, state)
	if err != nil {
		t.Fatal(err)
	}
	return result.Answers["reply"].ProbabilityTrue
}

func causeOf(err error) decision.Cause {
	if u, ok := errors.AsType[*decision.Unavailable](err); ok {
		return u.Cause
	}
	return ""
}

func TestBuiltinLabelsPlainCases(t *testing.T) {
	for want, texts := range map[gate.Label][]string{
		gate.QuickFact: {"what is the capital of Australia?", "какая завтра погода в Казани?", "remind me at 8 to water the ferns", "skolko varit grechku podskazhite"},
		gate.AgentTeam: {"research the best laptops under $1000 and compare them", "составь маршрут по Карелии на неделю и посчитай бюджет"},
		gate.NotForBot: {
			"haha nice", "я уже дома", "lol", "see you at 5", "ok", "мам, ты где?", "@everyone meeting at 5", "👍", "12345",
			"my bus gets in at six", "can you get milk on the way", "ya uzhe doma",
		},
	} {
		for _, text := range texts {
			result, err := decide(Builtin(), text)
			if err != nil {
				t.Fatal(text, err)
			}
			p, got := result.Answers["reply"].ProbabilityTrue, result.Answers["route"].Choice
			if p >= Builtin().Thresholds().Reply != (want != gate.NotForBot) || got != string(want) {
				t.Errorf("%q is %s with P(reply) = %.2f, want %s", text, got, p, want)
			}
		}
	}
}

func TestBuiltinReadsTheConversation(t *testing.T) {
	for _, c := range []struct{ question, answer, next string }{
		{"what's the weather in Oslo", "Dry, and 4°C.", "and tomorrow?"},
		{"сколько варить перловку", "Около часа.", "а если замочить?"},
	} {
		toAssistant := pReply(t, Builtin(), sceneOf("Ann", c.question, "Friday", c.answer, "Ann", c.next))
		toPerson := pReply(t, Builtin(), sceneOf("Ann", "Bob, "+c.question, "Bob", c.answer, "Ann", c.next))
		if toAssistant < 0.5 || toPerson > toAssistant/2 {
			t.Errorf("%q has P(reply) = %.2f after the assistant and %.2f after a person", c.next, toAssistant, toPerson)
		}
	}
}

func TestBuiltinTellsSpokenToFromSpokenOf(t *testing.T) {
	for text, want := range map[string]bool{
		"ok so marvin can you find a hotel": true,
		"marvin reckons the roads are icy":  false,
		"ну марвин найди гостиницу":         true,
		"вчера марвин нашел нам гостиницу":  false,
	} {
		s := sceneOf("Bob", "back at six", "Ann", text)
		s.Assistant = []string{"Marvin"}
		if p := pReply(t, Builtin(), s); p >= Builtin().Thresholds().Reply != want {
			t.Errorf("%q has P(reply) = %.2f", text, p)
		}
	}
}

func TestTheChatSettlesTheLanguageOfAShortMessage(t *testing.T) {
	if _, err := decide(Builtin(), sceneOf("Bob", "what are we eating tonight", "Zoe", "I don't mind really", "Ann", "pizza")); err != nil {
		t.Errorf("in an English chat: %v", err)
	}
	if _, err := decide(Builtin(), sceneOf("Bob", "cosa mangiamo stasera", "Zoe", "per me è uguale", "Ann", "pizza")); !errors.Is(err, errForeign) {
		t.Errorf("in an Italian chat: %v", err)
	}
}

func TestOtherLanguagesGetNoDecision(t *testing.T) {
	for _, text := range []string{
		"明天北京天气怎么样", "你好", "明天3点提醒我开会", "100ドルは何円", "ما هي عاصمة فرنسا؟", "מה השעה בלונדון", "내일 날씨 어때", "Τι ώρα είναι;", "कल मौसम कैसा रहेगा", "พรุ่งนี้ฝนตกไหม",
		"¿Cuál es la capital de Perú?", "wie wird das Wetter morgen in Berlin", "quelle heure est-il à Tokyo", "quanto custa um bilhete para Lisboa",
		"яка завтра погода в Києві?", "jaka będzie jutro pogoda", "yarın hava nasıl olacak",
		"che ore sono", "dove sei", "is de bakker open", "hoe heet die film", "де ти", "дощ буде?",
	} {
		if _, err := decide(Builtin(), text); !errors.Is(err, errForeign) {
			t.Errorf("%q: got %v, want no decision for its language", text, err)
		}
	}
	for _, text := range []string{
		"what does 你好 mean", "meet at the café", "José is here", "как по-русски будет danke schön", "¯\\_(ツ)_/¯", "запушил в main, глянь pull request",
		"hahahaha", "sudo apt-get install nginx", "ыыыы", "?", "🎉🎉", "https://example.com/日本語",
		"omg sooo gud", "u comin tmrw", "idk tbh ngl", "кароч я хз", "спс бро", "privet kak dela",
	} {
		if _, err := decide(Builtin(), text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestOnlyTheRubricIsAnswered(t *testing.T) {
	reworded := gate.DefaultRubric()
	reworded.Yes = "It is urgent."
	structured := slices.Clone(rubric[:1])
	structured[0].Instructions = map[string]any{"ask": "why"}
	for _, questions := range [][]decision.Question{reworded.Questions(), structured} {
		if _, err := Builtin().Decide(t.Context(), decision.Request{State: "hi", Questions: questions}); causeOf(err) != decision.UnsupportedInput {
			t.Errorf("got %v, want unsupported input", err)
		}
	}
	if _, err := decide(Builtin(), []int{1}); causeOf(err) != decision.UnsupportedInput {
		t.Errorf("a state that is no scene gave %v", err)
	}
}

func TestAnySceneGetsProbabilities(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("abя ё@?,:'\n1_🙂"))))
		turn := rapid.Custom(func(t *rapid.T) scene.Turn {
			return scene.Turn{
				Sender: text.Draw(t, "sender"), Text: text.Draw(t, "text"), To: text.Draw(t, "to"),
				Role:       rapid.SampledFrom([]channels.Role{channels.Person, channels.Assistant, channels.Bot}).Draw(t, "role"),
				SecondsAgo: rapid.Int().Draw(t, "ago"), Skipped: rapid.Int().Draw(t, "skipped"),
			}
		})
		s := &scene.Scene{
			Message: turn.Draw(t, "message"), Recent: rapid.SliceOf(turn).Draw(t, "recent"),
			Members: rapid.SliceOf(text).Draw(t, "members"), Assistant: rapid.SliceOf(text).Draw(t, "names"),
		}
		if s.Gist() == "" {
			t.Error("the gist is empty")
		}
		result, err := decide(Builtin(), s)
		if causeOf(err) == decision.UnsupportedInput {
			return
		}
		p := result.Answers["route"].Probabilities
		if err != nil || !(math.Abs(p[0]+p[1]+p[2]-1) < 1e-6) {
			t.Fatalf("got %v, %v", p, err)
		}
	})
}

type embedderFunc func(text string) ([]float32, error)

func (f embedderFunc) Embed(_ context.Context, text string) ([]float32, error) { return f(text) }

func TestTheHeadEmbedsTheGistOnce(t *testing.T) {
	var texts []string
	m := ForEncoder().With(embedderFunc(func(text string) ([]float32, error) {
		texts = append(texts, text)
		return ForEncoder().weights.Scaler.Means, nil
	}))
	pReply(t, m, sceneOf("Bob", "hello", "Ann", "Friday, how far is Oslo?"))
	if !slices.Equal(texts, []string{"how far is oslo?"}) {
		t.Errorf("embedded %q", texts)
	}
}

func TestTheHeadNeedsItsEncoder(t *testing.T) {
	if _, err := decide(ForEncoder(), "hello"); causeOf(err) != decision.Loading {
		t.Errorf("with no encoder: %v", err)
	}
	narrow := embedderFunc(func(string) ([]float32, error) { return make([]float32, 3), nil })
	if _, err := decide(ForEncoder().With(narrow), "hello"); causeOf(err) != decision.InvalidResponse {
		t.Errorf("with another encoder: %v", err)
	}
	late := embedderFunc(func(string) ([]float32, error) { return nil, context.DeadlineExceeded })
	if _, err := decide(ForEncoder().With(late), "hello"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with a late encoder: %v", err)
	}
}

// steps replays the start of a file of training chats with no model.
func steps(t testing.TB, file string, limit int) []replay.Step {
	who := transcript.Assistant{Names: []string{"Jarvis", "Джарвис"}, Handle: "jarvis_bot"}
	policy := func(channels.Chat) gate.Policy {
		return gate.Policy{Names: who.Names, Mode: gate.ModeGate, Model: "none"}
	}
	var all []replay.Step
	for step, err := range replay.New(gate.New(gate.Config{}), policy).Run(t.Context(), transcript.ReadFile("data/chats/"+file, who)) {
		if err != nil {
			t.Fatal(err)
		}
		if len(all) == limit {
			break
		}
		if _, ok := ExampleOf(step); ok {
			all = append(all, step)
		}
	}
	return all
}

func examples(t testing.TB, file string, limit int) []Example {
	var all []Example
	for _, step := range steps(t, file, limit) {
		e, _ := ExampleOf(step)
		all = append(all, e)
	}
	return all
}

// BenchmarkDecision times the whole gate on builtin: rules, scene, features and model.
func BenchmarkDecision(b *testing.B) {
	g := gate.New(gate.Config{AlwaysAsk: true, Models: map[string]gate.Model{
		"none": {Provider: decision.Guard(Builtin(), decision.GuardOptions{})},
	}})
	for _, language := range []string{"en", "ru"} {
		b.Run(language, func(b *testing.B) {
			all := steps(b, language+"-1.jsonl", 1000)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				g.Judge(b.Context(), all[i%len(all)].Input)
			}
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Parse(builtinFile); err != nil {
			b.Fatal(err)
		}
	}
}
