package scene

import "gatebot/channels"

// FeatureVersion changes whenever Features would give a scene other values.
const FeatureVersion = 0

// Features returns the hashes of what is true of the scene.
func (s *Scene) Features() []uint32 {
	var f []uint32
	add := func(seed uint32, text string) { f = append(f, hash(seed, text)) }
	names := map[string]string{}
	for _, m := range s.Members {
		if w := split(nil, m); len(w) > 0 {
			names[w[0].text] = "<member>"
		}
	}
	for _, m := range s.Assistant {
		names[fold(m)] = "<assistant>"
	}
	setting := "people"
	if n := len(s.Recent); n > 0 && s.Recent[n-1].Role == channels.Assistant {
		setting = "answered another"
		if n > 1 && s.Recent[n-2].Sender == s.Message.Sender {
			setting = "answered"
		}
	}
	for _, t := range s.Recent {
		if t.Role == channels.Assistant && t.Text != "" && t.Text[len(t.Text)-1] == '?' {
			add(1, "assistant asked")
		}
	}
	add(1, setting)
	if s.Message.To != "" {
		add(1, "to")
	}
	previous := hash(1, "start")
	for i, w := range split(nil, s.Message.Text) {
		switch {
		case names[w.text] != "":
			w.text = names[w.text]
		case w.kind != letters:
			w.text = string('0' + rune(w.kind))
		}
		h := hash(2, w.text)
		f = append(f, h, pair(previous, h), hash(3, w.text[:min(len(w.text), 6)]))
		if i == 0 {
			f = append(f, pair(hash(1, setting), h))
		}
		if w.pause == '?' {
			add(4, setting)
		}
		previous = h
	}
	return f
}
