package main

import (
	"cmp"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/model"
	"gatebot/internal/model/scene"
)

// corpora lists the sets of single messages, and how many are taken from each
// at most. Share-alike sets are left out, and so are those cut from the rooms.
var corpora = []struct {
	name  string
	limit int
}{
	{"clinc150", 2500}, {"slurp", 1200}, {"webquestions", 800}, {"qald9plus", 500}, {"hwu20_ru", 100},
	{"self_instruct", 400}, {"ru_alpaca_seed", 150}, {"oasst_prompts", 320}, {"arena_hard", 300}, {"ru_arena_hard", 450},
	{"ru_arena_general", 500}, {"deep_research_bench", 50}, {"webvoyager", 300},
	{"casino", 400}, {"tatoeba", 3000}, {"koziev_questions_ru", 1200},
}

// deviceIntent matches what is asked of a speaker or a phone, but not in a group chat.
var deviceIntent = regexp.MustCompile(`^(iot|play|audio|email)_|song|music|playlist|smart_home|location$|find_phone|make_call|/text|last_maintenance|order_status`)

var corpusLabels = map[string]gate.Label{"assistant_fact": gate.QuickFact, "assistant_task": gate.AgentTeam, "human_chat": gate.NotForBot}

func readCorpora(rng *rand.Rand) ([]item, error) {
	type entry struct {
		Text, Kind, Group string
		Intent            string `json:"orig_label"`
	}
	var items []item
	for _, c := range corpora {
		entries, err := readLines[entry](filepath.Join(*public, "corpus", c.name+".jsonl"))
		if err != nil {
			return nil, err
		}
		taken := 0
		for _, e := range entries {
			if taken == c.limit || deviceIntent.MatchString(e.Intent) {
				continue
			}
			taken++
			s := scene.New(channels.Message{Text: repunctuate(e.Text, rng)}, nil, nil)
			items = append(items, item{Example: model.Example{Scene: s, Label: corpusLabels[e.Kind], Group: cmp.Or(e.Group, e.Text), Source: model.Corpus}})
		}
	}
	return items, nil
}

var opensQuestion = regexp.MustCompile(`(?i)^(wh|how|is |are |can |could |do |does |did |will |should |кто |что |как|сколько |где |когда |почему |можно |че[м ])`)

// repunctuate ends a question with a question mark half the time, and nothing
// else with anything, so that punctuation does not give the set away.
func repunctuate(text string, rng *rand.Rand) string {
	asks := strings.HasSuffix(text, "?") || opensQuestion.MatchString(text)
	if text = strings.TrimRight(text, "?.! "); asks && rng.IntN(2) == 0 {
		return text + "?"
	}
	return text
}
