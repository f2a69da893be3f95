package gate_test

import (
	"testing"
	"time"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/model"
)

// BenchmarkChatter shows what the rules add to the builtin model's decision. They
// read a message most closely in the minutes after the assistant's post.
func BenchmarkChatter(b *testing.B) {
	lines := []string{"I'll be home at 7, can someone put the oven on", "ахаха ну ты даёшь", "not sure yet. maybe tomorrow?", "кто заберёт Машу из школы"}
	for name, sincePost := range map[string]time.Duration{"after a post": time.Minute, "an hour later": time.Hour} {
		b.Run(name, func(b *testing.B) {
			c := newChat()
			c.post("Rain.")
			for range 20 {
				c.say(boris, "lol")
			}
			c.after(sincePost)
			g := gate.New(gate.Config{Models: map[string]gate.Model{"first": {Provider: decision.Guard(model.Builtin(), decision.GuardOptions{})}}})
			for i := 0; b.Loop(); i++ {
				c.Messages = []channels.Message{c.entry(lera, lines[i%len(lines)], nil).Message}
				g.Judge(b.Context(), c.Input)
			}
		})
	}
}
