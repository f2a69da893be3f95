package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/model"
	"gatebot/internal/model/scene"
	"gatebot/internal/offline/transcript"
)

// readSingles returns the model-written messages that have no chat around them.
// Their files have one a line, under headings such as [quick_fact]. Those in
// files named *-after.txt are what someone says just after the assistant has answered.
func readSingles(rng *rand.Rand) ([]item, error) {
	var items []item
	paths, _ := filepath.Glob(filepath.Join(*own, "singles", "*.txt"))
	for _, path := range paths {
		file, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var label gate.Label
		for text := range strings.Lines(string(file)) {
			text = strings.TrimSpace(text)
			if heading, ok := strings.CutPrefix(text, "["); ok {
				label = gate.Label(strings.TrimSuffix(heading, "]"))
				continue
			}
			if !slices.Contains([]gate.Label{gate.QuickFact, gate.AgentTeam, gate.NotForBot, transcript.NeedsReply}, label) {
				return nil, fmt.Errorf("%s: %q is under no label", path, text)
			}
			e := model.Example{Label: label, Group: text, Source: model.Written}
			if opensQuestion.MatchString(text) && !strings.HasSuffix(text, "?") && rng.IntN(3) == 0 {
				text += "?"
			}
			e.Scene = scene.New(channels.Message{Text: text}, nil, assistant.Names)
			items = append(items, item{Example: e, set: "singles " + languageOf(path), language: languageOf(path), afterAnswer: strings.HasSuffix(path, "-after.txt")})
		}
	}
	return items, nil
}
