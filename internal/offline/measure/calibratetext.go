package measure

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// Summary says what the thresholds give, and how little or how much the sample proves.
func (c *Calibration) Summary() string {
	return fmt.Sprintf(`Thresholds for %s, to hear %.4g%% of the messages that need a reply.
  with these:  heard %v, muted %v
  at present:  heard %v, muted %v

%s
`, c.Model, 100*c.Wanted, c.Heard, c.Muted, c.Current.Heard, c.Current.Muted, strings.Join(c.caveats(), "\n"))
}

// WriteConfig writes the thresholds as TOML, with the Summary in comments.
// withModel adds the line that chooses the model.
func (c *Calibration) WriteConfig(w io.Writer, withModel bool) error {
	var b strings.Builder
	for line := range strings.Lines(c.Summary()) {
		b.WriteString(strings.TrimSpace("# "+line) + "\n")
	}
	b.WriteString("#\n# To use them, run this again with --apply. Nothing needs pasting: a config can have only one [gate].\n[gate]\n")
	if withModel {
		fmt.Fprintf(&b, "decision_model = %q\n", c.Model)
	}
	fmt.Fprintf(&b, "reply_threshold = %s\nnot_for_bot_threshold = %s\n", tomlFloat(c.Reply), tomlFloat(c.NotForBot))
	_, err := io.WriteString(w, b.String())
	return err
}

// caveats say how little or how much the sample proves.
func (c *Calibration) caveats() []string {
	caveats := []string{"Brackets hold 95% intervals. The thresholds were picked on these messages, so check them on others."}
	low, _ := c.Heard.Interval()
	switch {
	case c.Heard.Rate() < c.Wanted:
		caveats = append(caveats, "On these messages the thresholds fall short of that rate. gatebot eval shows which are missed.")
	case low < c.Wanted:
		caveats = append(caveats, fmt.Sprintf("So few requests (%d) do not prove that rate: the true one could be as low as %.0f%%.", c.Heard.Total, math.Floor(100*low)))
		if c.Wanted < 1 && c.Heard.Total < needed(c.Wanted) {
			caveats = append(caveats, fmt.Sprintf("Proving it takes at least %d, with none missed.", needed(c.Wanted)))
		}
	}
	if c.Muted.Rate() < 0.5 {
		caveats = append(caveats, "Most chatter would pass. Check the labels with gatebot eval, ask for a lower --heard, or try gatebot train.")
	}
	if c.RuledOut > 0 {
		caveats = append(caveats, fmt.Sprintf("Requests left out, as a rule drops them at any threshold (a voice note with no transcript, say): %d. gatebot eval lists them.", c.RuledOut))
	}
	if c.Unavailable > 0 {
		caveats = append(caveats, fmt.Sprintf("Left out, as the model gave no decision on them: %d.", c.Unavailable))
	}
	return caveats
}

func tomlFloat(x float64) string {
	s := strconv.FormatFloat(x, 'f', -1, 64)
	if !strings.Contains(s, ".") {
		s += ".0"
	}
	return s
}
