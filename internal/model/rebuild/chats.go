package main

import (
	"bytes"
	"context"
	"path/filepath"
	"strings"
	"time"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/model"
	"gatebot/internal/offline/replay"
	"gatebot/internal/offline/transcript"
)

// assistant is what the training chats call it. The features never see these names.
var assistant = transcript.Assistant{Names: []string{"Jarvis", "Джарвис", "Джарвіс"}, Handle: "jarvis_bot"}

// An item is an example, with what the report needs to know of it.
type item struct {
	model.Example
	// set is its row in the report, or "" for a variation of another example.
	set string
	// language is that of its file, such as "en" or "enru".
	language string
	// composed says that its text was put together here.
	composed bool
	// passed says that a rule passes it.
	passed bool
	// joins is how many items back the start of its thought is, if that is not itself.
	joins int
	// afterAnswer says that a single message belongs just after an answer.
	afterAnswer bool
	guess       model.Guess
}

// isNative reports whether builtin is trained on a language.
func isNative(language string) bool {
	return language == "en" || language == "ru" || language == "enru"
}

func languageOf(path string) string {
	language, _, _ := strings.Cut(filepath.Base(path), "-")
	return language
}

// readWritten returns the labelled messages of the invented chats.
func readWritten(ctx context.Context) ([]item, error) {
	var items []item
	paths, _ := filepath.Glob(filepath.Join(*own, "chats", "*.jsonl"))
	for _, path := range paths {
		language := languageOf(path)
		more, err := replayed(ctx, transcript.ReadFile(path, assistant), model.Written, "invented "+language, language)
		if err != nil {
			return nil, err
		}
		items = append(items, more...)
	}
	return items, nil
}

// readReal returns the labelled messages of the real rooms' training part.
func readReal(ctx context.Context) ([]item, error) {
	var items []item
	for _, room := range rooms {
		lines, _, err := room.read()
		if err != nil {
			return nil, err
		}
		more, err := replayedLines(ctx, lines, model.Room, "real "+room.name, room.language)
		if err != nil {
			return nil, err
		}
		items = append(items, more...)
	}
	return items, nil
}

// readTalk returns the first messages of a set in which people talk only to one another.
func readTalk(ctx context.Context, name string, limit int) ([]item, error) {
	lines, err := readLines[line](filepath.Join(*public, "talk", name+".jsonl"))
	if err != nil {
		return nil, err
	}
	lines = lines[:min(len(lines), limit)]
	for i := range lines {
		lines[i].Label = gate.NotForBot
	}
	return replayedLines(ctx, lines, model.Talk, "talk "+name, "en")
}

func replayedLines(ctx context.Context, lines []line, source model.Source, set, language string) ([]item, error) {
	for i, l := range lines {
		lines[i].Sender, lines[i].Text = nickname(l.Sender), nickname(l.Text)
	}
	return replayed(ctx, transcript.Read(bytes.NewReader(encodeLines(lines)), assistant), source, set, language)
}

// replayed runs a chat through a gate with no model, to learn what its rules decide.
func replayed(ctx context.Context, records transcript.Records, source model.Source, set, language string) ([]item, error) {
	policy := func(channels.Chat) gate.Policy {
		return gate.Policy{Names: assistant.Names, Mode: gate.ModeGate, Model: "none", Settle: 2 * time.Second}
	}
	var items []item
	latest := map[string]int{}
	for step, err := range replay.New(gate.New(gate.Config{}), policy).Run(ctx, records) {
		if err != nil {
			return nil, err
		}
		e, ok := model.ExampleOf(step)
		if !ok {
			continue
		}
		it := item{Example: e, set: set, language: language, passed: e.Ruled && step.Verdict.Passed()}
		it.Source = source
		// An invented help channel has an id that ends in -room.
		if source == model.Written && strings.HasSuffix(e.Group, "-room") {
			it.Source, it.set = model.Room, "invented rooms"
		}
		if i, ok := latest[step.Message.Sender.ID]; ok && step.Verdict.Joined && !e.Ruled {
			it.joins = len(items) - i
		}
		latest[step.Message.Sender.ID] = len(items)
		items = append(items, it)
	}
	return items, nil
}
