package telegram

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	fake "gatebot/internal/testing/fake/faketelegram"
)

func TestALocalServersFilesAreReadFromTheDisk(t *testing.T) {
	r := newRig(t, func(tg *fake.Server) { tg.SetLocal(t.TempDir()) })
	r.tg.Say(family, lera, "", fake.Voice([]byte("ogg")))
	file, err := r.Open(t.Context(), r.receive()().Message.Media[0])
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if data, _ := io.ReadAll(file); string(data) != "ogg" {
		t.Errorf("read %q", data)
	}
}

func TestAFileOutOfReachIsAskedForAndThenExplained(t *testing.T) {
	r := newRig(t)
	_, err := r.openSaved(t.Context(), filepath.Join(t.TempDir(), fake.Token, "voice/1.oga"))
	if err == nil || !strings.Contains(err.Error(), "working directory") {
		t.Errorf("got %v", err)
	}
	if path := r.tg.Calls("download")[0].Params["path"]; path != "voice/1.oga" {
		t.Errorf("it asked for %q", path)
	}
}

func TestAnotherMachineMayNameOnlyFilesInTheBotsFolder(t *testing.T) {
	c, err := New(Config{Token: fake.Token, APIURL: "https://bots.example"})
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, fake.Token), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{fake.Token + "/1.oga": true, "diary.txt": false, fake.Token + "/../diary.txt": false} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if got := c.mayRead(dir + "/" + name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
