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
var assistant = transcript.Assistant{Names: []string{"Jarvis", "Джарвис"}, Handle: "jarvis_bot"}

// An item is an example, with what the report needs to know of it.
type item struct {
	model.Example
	// set is its row in the report, or "" for an example that was put together here.
	set string
	// passed says that a rule passes it.
	passed bool
	// joins is how many items back the start of its thought is, if that is not itself.
	joins int
	// afterAnswer says that a single message belongs just after an answer.
	afterAnswer bool
	guess       model.Guess
}

// readWritten returns the labelled messages of the invented chats.
func readWritten(ctx context.Context) ([]item, error) {
	var items []item
	paths, _ := filepath.Glob(filepath.Join(*own, "chats", "*.jsonl"))
	for _, path := range paths {
		language, _, _ := strings.Cut(filepath.Base(path), "-")
		more, err := replayed(ctx, transcript.ReadFile(path, assistant), model.Written, "invented "+language)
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
		lines, _, err := readRoom(room)
		if err != nil {
			return nil, err
		}
		for i, l := range lines {
			lines[i].Sender, lines[i].Text = nickname(l.Sender), nickname(l.Text)
		}
		more, err := replayed(ctx, transcript.Read(bytes.NewReader(encodeLines(lines)), assistant), model.Room, "real "+room)
		if err != nil {
			return nil, err
		}
		items = append(items, more...)
	}
	return items, nil
}

// replayed runs a chat through a gate with no model, to learn what its rules decide.
func replayed(ctx context.Context, records transcript.Records, source model.Source, set string) ([]item, error) {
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
		it := item{Example: e, set: set, passed: e.Ruled && step.Verdict.Passed()}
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
