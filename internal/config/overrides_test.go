package config

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"gatebot/channels"
	"gatebot/gate"
)

func saveConfig(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAnOverrideBeatsTheConfigUnlessThatIsNarrower(t *testing.T) {
	file, err := Load(saveConfig(t, `
[gate]
mode = "shadow"
reply_threshold = 0.1
[chats."telegram:-2"]
mode = "mention"
reply_threshold = 0.2
[chats."telegram:-3"]
decision_model = "typesafe/jev"
`))
	if err != nil {
		t.Fatal(err)
	}
	cfg := file.WithOverrides([]Override{
		{Mode: gate.ModeGate}, {Model: "builtin", Reply: new(0.5)},
		{Chat: "telegram:-2/7", Mode: gate.ModeOff}, {Chat: "telegram:-2/7", Model: "builtin", Reply: new(0.7)},
		{Chat: "telegram:-4", Mode: gate.ModeOff}, {Chat: "telegram:-4"},
	})
	for chat, want := range map[string]string{
		"telegram:-1": "gate 0.5", "telegram:-2": "mention 0.2", "telegram:-2/7": "off 0.7",
		"telegram:-3": "gate 0.1", // the override is another model's
		"telegram:-4": "gate 0.5",
	} {
		if p := cfg.Policy(channels.Chat{ID: chat}); fmt.Sprint(p.Mode, " ", *p.ReplyThreshold) != want {
			t.Errorf("%s has %s %v, want %s", chat, p.Mode, *p.ReplyThreshold, want)
		}
	}
	if mode := file.Policy(channels.Chat{}).Mode; mode != gate.ModeShadow {
		t.Errorf("the original config now has the mode %s", mode)
	}
}

func TestTheDataFolderOfARefusedConfigIsFound(t *testing.T) {
	path := saveConfig(t, "data_dir = 'data'\n[gate]\n[gate]\n")
	if got := DataDirOf(path); got != filepath.Join(filepath.Dir(path), "data") {
		t.Errorf("got %q", got)
	}
}
