package markdown

import (
	"testing"

	"pgregory.net/rapid"
)

func TestProseReadsTheSameWithoutTheParser(t *testing.T) {
	prose := rapid.StringMatching(`[a-zA-Zа-я\pL]([a-zя \d,.?!:']|www\.|http:|\pL)*[\pL\d,.?!:']`)
	rapid.Check(t, func(t *rapid.T) {
		md := prose.Draw(t, "md")
		if got := parse(md); !isProse(md) || got.Plain != md || got.Spans != nil {
			t.Fatalf("%q is prose: %v; parsed, it is %+v", md, isProse(md), got)
		}
	})
}
