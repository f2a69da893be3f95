package rendering

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// A sample is some Markdown, and what people should read.
type sample struct{ md, want string }

func literal(s string) sample { return sample{s, s} }

func (s sample) then(gap string, next sample) sample {
	return sample{s.md + gap + next.md, s.want + gap + next.want}
}

type generator struct {
	*rand.Rand
	inTable bool
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) word() string {
	return g.pick("box", "holds", "Friday", "tea", "ужин", "Москва", "ёлка", "naïve", "it's", "кто-то", "🙂ok")
}

// content is a word, or something that must survive although it holds signs.
func (g generator) content() string {
	a, b, c := g.IntN(999), g.IntN(99), g.word()
	switch g.IntN(8) {
	case 0:
		return fmt.Sprintf(g.pick("%d*%d*7", "%d * %d", "%d**%d", "(%d+1)*(%d-1)*2", "%d - %d = 3", "%d < %d > 1", "%d_000_%d"), a, b)
	case 1:
		return fmt.Sprintf(g.pick("%d~%d", "~%d–%d", "%d-%d%%", "$%d..$%d", "[%d, %d]", "%d/%d"), a, b)
	case 2:
		return fmt.Sprintf(g.pick(`C:\_%s\.git\x`, `\\nas\a\%s`, "src/__%s__/a_b.go", "~/%s/*.txt", "%s/**/x.go", "a/__init__.py#%s"), c)
	case 3:
		return fmt.Sprintf(g.pick("https://example.com/a_%d_/_%d", "https://example.com/?q=%d*2*3&n=%d", "https://example.com/~%d/~%d"), a, b)
	}
	return c
}

func (g generator) inline() sample {
	text := g.word() + " " + g.content() + " " + g.word()
	switch g.IntN(12) {
	case 0:
		mark := g.pick("**", "*", "_", "__", "~~", "***")
		if mark == "_" {
			text = "Also " + text // in lower case it could be two names, and keeps its signs
		}
		if mark == "~~" && g.inTable { // which has no styles
			return literal(mark + text + mark)
		}
		return sample{mark + text + mark, text}
	case 1:
		code := g.pick("a | b", "<br>", "**p", "x_1") + " " + g.content()
		return sample{"`" + code + "`", code}
	case 2:
		label, address := g.word(), fmt.Sprint("https://example.com/a_b_", g.IntN(99))
		return sample{"[" + label + "](" + address + ")", label + " (" + address + ")"}
	case 3:
		return sample{"<b>" + text + "</b>", text}
	}
	return literal(g.content())
}

func (g generator) line(most int) sample {
	s := literal(g.word())
	for range g.IntN(most) {
		s = s.then(g.pick(" ", " ", " ", ", ", ". "), g.inline())
	}
	return s
}

func (g generator) block() sample {
	// Now and then a block is longer than a message.
	n := 1 + g.IntN([]int{4, 4, 4, 4, 4, 150}[g.IntN(6)])
	var s sample
	switch g.IntN(7) {
	case 0:
		return sample{md: g.pick("# ", "### ", "##### ", "> ")}.then("", g.line(5))
	case 1:
		for range n {
			s = s.then("\n", sample{"- ", "• "}).then("", g.line(5))
		}
	case 2:
		number := 1 + g.IntN(2000)
		for range n {
			s = s.then("\n", literal(fmt.Sprint(number, ". "))).then("", g.line(5))
			number += 1 + g.IntN(2)*g.IntN(9)
		}
	case 3:
		g.inTable = true
		s = sample{"| a | б |\n|---|:-:|", "a | б"}
		for range n {
			s = s.then("\n", sample{md: "| "}).then("", g.line(3)).then(" | ", g.line(3)).then("", sample{md: " |"})
		}
	case 4:
		s = sample{md: "```" + g.pick("", "go", "c++")}
		for range n {
			s = s.then("\n", literal(g.pick("", "  ", "# ", "- ", "| ")+g.line(4).md))
		}
		s.md += "\n```"
	default:
		return g.line(5 * n)
	}
	return s
}

func ink(s string) string { return strings.Join(strings.Fields(s), "") }

func TestRenderingKeepsEveryWordNumberAndSignInOrder(t *testing.T) {
	onPlatforms(t, func(t *testing.T, post poster) {
		for seed := range uint64(300) {
			g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
			answer := g.line(8)
			for range g.IntN(4) {
				answer = answer.then("\n\n", g.block()).then("\n\n", g.line(3))
			}
			got, want := ink(strings.Join(post(answer.md), "")), ink(answer.want)
			if got != want {
				same := 0
				for same < min(len(got), len(want)) && got[same] == want[same] {
					same++
				}
				t.Fatalf("seed %d:\n got …%.120s\nwant …%.120s", seed, got[max(0, same-60):], want[max(0, same-60):])
			}
		}
	})
}
