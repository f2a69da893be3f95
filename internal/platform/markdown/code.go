package markdown

import (
	"sort"
	"strings"
)

// Code is where a text has code, as ranges of bytes in order.
type Code [][2]int

// FindCode finds md's fenced blocks, and the inline code that lies on one line.
func FindCode(md string) Code {
	var code Code
	pos := 0
	for _, b := range blocks(md) {
		if b.fence != "" {
			code = append(code, [2]int{pos, pos + len(b.text)})
			pos += len(b.text)
			continue
		}
		for line := range strings.Lines(b.text) {
			for _, span := range inlineCode(line) {
				code = append(code, [2]int{pos + span[0], pos + span[1]})
			}
			pos += len(line)
		}
	}
	return code
}

// Covers reports whether the byte at i is code.
func (c Code) Covers(i int) bool {
	n := sort.Search(len(c), func(n int) bool { return c[n][1] > i })
	return n < len(c) && c[n][0] <= i
}

// inlineCode pairs each run of backticks in line with the next run as long.
func inlineCode(line string) Code {
	if !strings.Contains(line, "`") {
		return nil
	}
	var runs Code
	for i := range len(line) {
		switch {
		case line[i] != '`':
		case i > 0 && line[i-1] == '`':
			runs[len(runs)-1][1]++
		default:
			runs = append(runs, [2]int{i, i + 1})
		}
	}
	partner, nextOfLength := make([]int, len(runs)), map[int]int{}
	for i := len(runs) - 1; i >= 0; i-- {
		length := runs[i][1] - runs[i][0]
		partner[i], nextOfLength[length] = nextOfLength[length], i
	}
	var code Code
	for i := 0; i < len(runs); i++ {
		if j := partner[i]; j > 0 {
			code, i = append(code, [2]int{runs[i][0], runs[j][1]}), j
		}
	}
	return code
}
