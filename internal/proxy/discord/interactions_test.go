package discord

import (
	"testing"

	"gatebot/channels"
)

func TestAnInteractionGoesToTheAssistantThatWroteItsMessage(t *testing.T) {
	interactions := NewInteractions(
		func(chat channels.Chat) bool { return chat.ID == "allowed" },
		func(_ channels.Chat, messageID string) string {
			if messageID == "coder's" {
				return "coder"
			}
			return "main"
		})
	for _, tt := range []struct{ chat, event, want string }{
		{"allowed", `{"id":"1"}`, "main"},
		{"allowed", `{"id":"2","message":{"id":"coder's"}}`, "coder"},
		{"allowed", `{"id":"3","message":{"id":"ephemeral","interaction_metadata":{"id":"2"}}}`, "coder"},
		{"allowed", `{"id":"4","message":{"id":"unknown"}}`, "main"},
		{"other", `{"id":"5","message":{"id":"coder's"}}`, ""},
	} {
		if got := interactions.assistant(channels.Chat{ID: tt.chat}, parseObject([]byte(tt.event))); got != tt.want {
			t.Errorf("%s went to %q, want %q", tt.event, got, tt.want)
		}
	}
}
