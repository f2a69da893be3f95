// Command rebuild trains the shipped weights. Its argument is the folder of public sets.
package main

import (
	"bytes"
	"encoding/json"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"gatebot/channels"
	"gatebot/internal/scene"
)

type line struct {
	Chat, Sender, Role, Text, Label, Kind, Source string
	ReplyTo                                       string `json:"reply_to"`
}

type example struct {
	features []uint32
	y        [2]float64
	weight   float64
}

func read(pattern string) (lines []line) {
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			log.Fatal(err)
		}
		for text := range bytes.Lines(data) {
			var l line
			if json.Unmarshal(text, &l) == nil {
				lines = append(lines, l)
			}
		}
	}
	return lines
}

func main() {
	rng := rand.New(rand.NewPCG(1, 1))
	var all []example
	add := func(s *scene.Scene, label string, weight float64) {
		e := example{features: s.Features(), weight: weight}
		if label != "not_for_bot" && label != "human_chat" {
			e.y[0] = 1
		}
		if label == "agent_team" || label == "assistant_task" {
			e.y[1] = 1
		}
		all = append(all, e)
	}
	var earlier []*channels.Message
	var scenes []*scene.Scene
	for _, l := range read("internal/model/data/chats/*.jsonl") {
		m := channels.Message{Sender: channels.Sender{ID: l.Sender, Role: channels.Role(l.Role)}, Text: l.Text}
		if l.ReplyTo != "" {
			m.Mentions = []string{"someone"}
		}
		if l.Label != "" {
			s := scene.New(m, earlier[max(0, len(earlier)-30):], []string{"Jarvis", "Джарвис"})
			scenes = append(scenes, s)
			add(s, l.Label, 1+float64(strings.Count(l.Label, "_")%2))
		}
		earlier = append(earlier, &m)
	}
	for _, l := range read(filepath.Join(os.Args[1], "corpus", "*.jsonl")) {
		if strings.Contains("nq_open rubq taiga_social_ru topical_chat irc_ubuntu gitter_ru gitter_casual_en", l.Source) {
			continue
		}
		s := *scenes[rng.IntN(len(scenes))]
		s.Message.Text, s.Message.To = strings.TrimRight(l.Text, "?")+[]string{"", "?"}[rng.IntN(2)], ""
		add(&s, l.Kind, 0.2)
	}
	const buckets = 1 << 15
	w, squares := make([]float64, 2*buckets), make([]float64, 2*buckets)
	for range 5 {
		for _, i := range rng.Perm(len(all)) {
			e := all[i]
			for k := range uint32(1 + e.y[0]) {
				z := 0.0
				for _, f := range e.features {
					z += w[f%buckets*2+k]
				}
				g := e.weight * (1/(1+math.Exp(-z)) - e.y[k])
				for _, f := range e.features {
					j := f%buckets*2 + k
					squares[j] += g * g
					w[j] -= 0.2 * g / math.Sqrt(1+squares[j])
				}
			}
		}
	}
	out := make([]byte, len(w))
	for i := range w {
		out[i] = byte(int8(max(-127, min(127, math.Round(w[i]*32)))))
	}
	if err := os.WriteFile("internal/model/weights/builtin.bin", out, 0o644); err != nil {
		log.Fatal(err)
	}
}
