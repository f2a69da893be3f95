package main

import (
	"cmp"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/model"
	"gatebot/internal/model/scene"
)

// A corpus is a public set of single messages, and how many are taken from it at most.
type corpus struct {
	name  string
	limit int
}

// corpora are trained on. Share-alike sets are left out, and so are those cut from the rooms.
var corpora = []corpus{
	{"clinc150", 2500}, {"slurp", 1200}, {"webquestions", 800}, {"qald9plus", 500}, {"hwu20_ru", 100},
	{"snips", 500}, {"mintaka", 500}, {"miracl", 1500},
	{"self_instruct", 400}, {"ru_alpaca_seed", 150}, {"oasst_prompts", 320}, {"arena_hard", 300}, {"ru_arena_hard", 450},
	{"ru_arena_general", 500}, {"deep_research_bench", 50}, {"webvoyager", 300},
	{"casino", 1000}, {"tatoeba", 6000}, {"koziev_questions_ru", 4000}, {"circa", 6500},
}

// validationCorpora are only scored, to choose thresholds by.
var validationCorpora = []corpus{{"topical_chat", 1500}, {"taiga_social_ru", 1400}, {"nq_open", 600}, {"rubq", 600}}

// deviceIntent matches what is asked of a speaker or a phone, but not in a group chat.
var deviceIntent = regexp.MustCompile(`^(iot|play|audio|email)_|song|music|playlist|smart_home|location$|find_phone|make_call|/text|last_maintenance|order_status`)

var corpusLabels = map[string]gate.Label{"assistant_fact": gate.QuickFact, "assistant_task": gate.AgentTeam, "human_chat": gate.NotForBot}

// longestEntry leaves out the essays that people paste into a chatbot but not into a chat.
const longestEntry = 300

// An entry is a line of a corpus.
type entry struct {
	Text, Lang, Kind, Group string
	Intent                  string `json:"orig_label"`
}

func readCorpus(name string) ([]entry, error) {
	return readLines[entry](filepath.Join(*public, "corpus", name+".jsonl"))
}

// readCorpora returns the sets' messages in the languages that it is to take.
func readCorpora(sets []corpus, takes func(language string) bool, rng *rand.Rand) ([]item, error) {
	var items []item
	for _, c := range sets {
		entries, err := readCorpus(c.name)
		if err != nil {
			return nil, err
		}
		entries = slices.DeleteFunc(entries, func(e entry) bool {
			return !takes(e.Lang) || deviceIntent.MatchString(e.Intent) || utf8.RuneCountInString(e.Text) > longestEntry
		})
		rng.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
		for _, e := range entries[:min(len(entries), c.limit)] {
			s := scene.New(channels.Message{Text: repunctuate(e.Text, rng)}, nil, assistant.Names)
			example := model.Example{Scene: s, Label: corpusLabels[e.Kind], Group: cmp.Or(e.Group, e.Text), Source: model.Corpus}
			items = append(items, item{Example: example, set: c.name, language: e.Lang})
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
