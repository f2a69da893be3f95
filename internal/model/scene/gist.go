package scene

import "strings"

// gistWords bounds an encoder's work.
const gistWords = 48

// Gist returns the message as a sentence encoder should read it: in lower case,
// without the assistant's name, and with one stand-in for every member and link.
func (s *Scene) Gist() string {
	fields := strings.Fields(strings.ToLower(s.Message.Text))
	if len(fields) > gistWords {
		fields = append(fields[:gistWords*2/3], fields[len(fields)-gistWords/3:]...)
	}
	r := newReader(s, 1) // models were trained on the gists that version 1 gives
	defer readers.Put(r)
	kept := make([]string, 0, len(fields))
	var words []word
	for _, field := range fields {
		if words = split(words[:0], field); len(words) > 0 {
			r.classify(&words[0])
			switch w := words[0]; {
			case w.kind == link:
				field = "(link)"
			case w.class&assistant != 0:
				continue
			case w.class&(member|kin) == member && (len(words) == 1 || w.kind == tag):
				field = "alex" + field[len(strings.TrimRight(field, pauses)):]
			}
		}
		kept = append(kept, field)
	}
	if gist := strings.TrimRight(strings.Join(kept, " "), "., "); gist != "" {
		return gist
	}
	return "."
}
