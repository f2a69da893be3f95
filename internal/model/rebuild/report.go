package main

import (
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"gatebot/gate"
)

// report gives each set's cross-validated figures around the shipped threshold.
func report(items []item, threshold float64) string {
	sets := map[string][]int{}
	for i, it := range items {
		if it.set != "" {
			sets[it.set] = append(sets[it.set], i)
		}
	}
	thresholds := []float64{threshold / 2, threshold * 3 / 4, threshold, threshold * 3 / 2, threshold * 2}
	var b strings.Builder
	fmt.Fprintf(&b, "%-26s %8s %6s %5s   heard/muted at %.3g\n", "cross-validated", "messages", "loss", "route", thresholds)
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		loss, route := lossAndRoute(items, sets[name])
		fmt.Fprintf(&b, "%-26s %8d %6.4f %5.1f", name, len(sets[name]), loss, route.value()*100)
		for _, t := range thresholds {
			heard, muted := rates(items, sets[name], t)
			fmt.Fprintf(&b, "  %5.1f/%5.1f", heard.value()*100, muted.value()*100)
		}
		b.WriteByte('\n')
	}
	return b.String()
}

type mean struct{ sum, n float64 }

func (m *mean) add(v float64)  { m.sum, m.n = m.sum+v, m.n+1 }
func (m *mean) value() float64 { return m.sum / m.n }

func (m *mean) count(right bool) {
	if right {
		m.sum++
	}
	m.n++
}

// lossAndRoute returns the log loss on what no rule decides, and the share of routes that are right.
func lossAndRoute(items []item, set []int) (float64, mean) {
	var loss, route mean
	for _, i := range set {
		it := &items[i]
		p := 1 - it.guess.Reply
		if it.Label != gate.NotForBot {
			p = it.guess.Reply
			route.count((it.guess.LongJob > 0.5) == (it.Label == gate.AgentTeam))
		}
		if !it.Ruled {
			loss.add(-math.Log(float64(p) + 1e-7))
		}
	}
	return loss.value(), route
}

func rates(items []item, set []int, threshold float64) (heard, muted mean) {
	passed := map[int]bool{}
	for _, i := range set {
		it := &items[i]
		passed[i] = it.passed || !it.Ruled && float64(it.guess.Reply) >= threshold || it.joins > 0 && passed[i-it.joins]
		if it.Label == gate.NotForBot {
			muted.count(!passed[i])
		} else {
			heard.count(passed[i])
		}
	}
	return heard, muted
}

// writeExamples writes the items as JSON Lines, for training elsewhere and for reading the mistakes.
func writeExamples(path string, items []item) error {
	lines := make([]map[string]any, len(items))
	for i, it := range items {
		lines[i] = map[string]any{
			"scene": it.Scene, "label": it.Label, "language": it.language, "set": it.set, "source": it.Source,
			"group": it.Group, "fold": it.Fold(), "text_weight": it.TextWeight, "scene_weight": it.SceneWeight,
			"ruled": it.Ruled, "passed": it.passed, "p_reply": it.guess.Reply, "p_long_job": it.guess.LongJob,
		}
	}
	return os.WriteFile(path, encodeLines(lines), 0o644)
}
