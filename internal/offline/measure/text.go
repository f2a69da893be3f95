package measure

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"gatebot/internal/owner/explain"
)

// figureRows are the rows of the table that WriteReports draws.
var figureRows = []struct {
	name string
	cell func(Figures) string
}{
	{"Heard", func(f Figures) string { return f.All.Heard.String() }},
	{"Muted", func(f Figures) string { return f.All.Muted.String() }},
	{"Route right", func(f Figures) string { return f.All.Route.String() }},
	{"Untagged: heard", func(f Figures) string { return f.Untagged.Heard.String() }},
	{"Untagged: muted", func(f Figures) string { return f.Untagged.Muted.String() }},
	{"Untagged: route right", func(f Figures) string { return f.Untagged.Route.String() }},
	{"Agent calls saved per 100", func(f Figures) string { return fmt.Sprintf("%.1f", 100*f.CallsSaved.Rate()) }},
	{"Wrong wakes per 100", func(f Figures) string { return fmt.Sprintf("%.1f", 100*f.WrongWakes.Rate()) }},
}

// routingRows are added where messages say which agent should get them.
var routingRows = []struct {
	name string
	cell func(*Routing) Share
}{
	{"Agent: right", func(r *Routing) Share { return r.Right }},
	{"Agent: wrong specialist", func(r *Routing) Share { return r.WrongSpecialist }},
	{"Agent: default instead", func(r *Routing) Share { return r.ToDefault }},
	{"Agent: none, dropped", func(r *Routing) Share { return r.Dropped }},
}

const legend = `
Heard is the share of messages needing a reply that pass, and muted the share of the others that are dropped.
Brackets hold 95% intervals. Calls saved are against waking the agent for every message.
`

// WriteReports writes one or more reports on the same messages side by side.
func WriteReports(w io.Writer, reports []*Report) error {
	var b strings.Builder
	first := reports[0]
	fmt.Fprintf(&b, "Messages: %d. Labelled: %d. Needing a reply: %d.\n\n", first.Messages, first.Labelled, first.All.Heard.Total)

	table := tabwriter.NewWriter(&b, 0, 0, 3, ' ', 0)
	row := func(name string, cell func(*Report) string, baseline string) {
		fmt.Fprint(table, name)
		for _, r := range reports {
			fmt.Fprint(table, "\t", cell(r))
		}
		fmt.Fprint(table, "\t", baseline, "\n")
	}
	row("", func(r *Report) string { return r.Model }, "mention-only")
	for _, figure := range figureRows {
		row(figure.name, func(r *Report) string { return figure.cell(r.Figures) }, figure.cell(first.MentionOnly))
	}
	if first.Routing != nil {
		for _, figure := range routingRows {
			row(figure.name, func(r *Report) string { return figure.cell(r.Routing).String() }, "-")
		}
	}
	row("No decision", func(r *Report) string { return strconv.Itoa(r.undecided()) }, "-")
	if err := table.Flush(); err != nil {
		return err
	}
	b.WriteString(legend)
	if first.picked {
		b.WriteString("Stored labels are judged without the rest of the chat. If you labelled mostly mistakes, the gate does better than this.\n")
	}
	if first.Routing != nil && first.Routing.Unknown != "" {
		fmt.Fprintf(&b, "The messages name the agent %q, which the config does not have. Is --config right?\n", explain.OneLine(first.Routing.Unknown, 40))
	}

	for _, r := range reports {
		for _, cause := range slices.Sorted(maps.Keys(r.Unavailable)) {
			fmt.Fprintf(&b, "\n%s gave no decision on %d: %s (%s). They passed, and count so above.\n", r.Model, r.Unavailable[cause], explain.Cause(cause), cause)
		}
		writeMistakes(&b, r.Model+" missed", r.Missed, r.All.Heard.Total-r.All.Heard.Count)
		writeMistakes(&b, r.Model+" wrongly passed", r.Woken, r.All.Muted.Total-r.All.Muted.Count)
		if routing := r.Routing; routing != nil {
			writeMistakes(&b, r.Model+" misrouted", routing.Misrouted, routing.WrongSpecialist.Count+routing.ToDefault.Count)
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (r *Report) undecided() (n int) {
	for _, count := range r.Unavailable {
		n += count
	}
	return n
}

func writeMistakes(b *strings.Builder, title string, worst []Mistake, count int) {
	if len(worst) == 0 {
		return
	}
	fmt.Fprintf(b, "\n%s %d, worst first:\n", title, count)
	width := 0
	for _, m := range worst {
		width = max(width, utf8.RuneCountInString(m.place()))
	}
	for _, m := range worst {
		var chance string
		if p := m.PReply; p != nil {
			chance = fmt.Sprintf("%.0f%%", *p*100)
		}
		what := string(m.Reason)
		if m.WantedAgent != "" {
			what = m.Agent + ", not " + explain.OneLine(m.WantedAgent, 20)
		}
		fmt.Fprintf(b, "  %4s  %-15s  %-*s  %s\n", chance, what, width, m.place(), explain.OneLine(m.Text, 80))
	}
}

// place says where to find the message. Exports and stores have no lines.
func (m Mistake) place() string {
	switch {
	case m.Line == 0:
		return strings.TrimSpace(m.File + " " + explain.OneLine(m.Chat+" #"+m.ID, 60))
	case m.File == "":
		return "line " + strconv.Itoa(m.Line)
	}
	return m.File + ":" + strconv.Itoa(m.Line)
}
