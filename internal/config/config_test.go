package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const token = "4242:AAH-not_a_real_token_0123456789abcdef"

// isolate gives the test an empty home to work in, and none of the variables that Load reads.
func isolate(t *testing.T) (home string) {
	home = t.TempDir()
	t.Chdir(home)
	t.Setenv("HOME", home)
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_STATE_HOME", "STATE_DIRECTORY", "TYPESAFE_API_KEY"} {
		t.Setenv(name, "")
	}
	for _, v := range variables {
		t.Setenv(v.name, "")
	}
	return home
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func fromText(text string) (*Config, error) {
	src, err := parse(fileName, text)
	if err != nil {
		return nil, err
	}
	return src.config()
}

func mustRead(t *testing.T, text string) *Config {
	t.Helper()
	c, err := fromText(text)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func mustLoad(t *testing.T, path string) *Config {
	t.Helper()
	c, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// wantError checks that err has every part, and not the token.
func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), token[5:]) {
			t.Errorf("got %v\nwant an error with %q and no token", err, part)
		}
	}
}

func TestWhereTheFileIsFound(t *testing.T) {
	isolate(t)
	t.Setenv("GATEBOT_NAMES", "environment")
	equal(t, "with no file", mustLoad(t, "").Names, []string{"environment"})

	dir, _ := os.UserConfigDir()
	for _, path := range []string{filepath.Join(dir, "gatebot", fileName), fileName} {
		write(t, path, "assistant.names = ['"+path+"']")
		equal(t, "the nearest file", mustLoad(t, "").Names, []string{path})
	}

	_, err := Load("missing.toml")
	wantError(t, err, "there is no config file missing.toml")
	_, err = Load(dir)
	wantError(t, err, "cannot read the config")
}

func TestAHugeFileIsRefused(t *testing.T) {
	isolate(t)
	write(t, fileName, "")
	if err := os.Truncate(fileName, 2<<30); err != nil {
		t.Fatal(err)
	}
	_, err := Load("")
	wantError(t, err, "over the limit of 1 MB")
}

func TestAnyEditorsEncoding(t *testing.T) {
	isolate(t)
	for name, e := range map[string]encoding.Encoding{
		"UTF-8 with a mark": unicode.UTF8BOM,
		"UTF-16":            unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"Windows-1251":      charmap.Windows1251,
	} {
		text, _ := e.NewEncoder().String("[assistant]\r\nnames = [\"Джарвис\"]\r\n")
		write(t, fileName, text)
		equal(t, name, mustLoad(t, "").Names, []string{"Джарвис"})
	}
}

func TestPathsStartAtTheFile(t *testing.T) {
	home := isolate(t)
	write(t, "etc/bot.toml", "data_dir = 'data'\n[decision]\nmodel = 'onnx/./mine'\nonnx.dir = '~/models'")
	c := mustLoad(t, "etc/bot.toml")
	equal(t, "paths", []string{c.DataDir, c.Decision.Model, c.Decision.ONNX.Dir},
		[]string{filepath.Join(home, "etc/data"), "onnx/" + filepath.Join(home, "etc/mine"), filepath.Join(home, "models")})

	flag, _ := c.ResolveModel("onnx/./mine")
	equal(t, "a flag's path", flag, "onnx/"+filepath.Join(home, "mine"))
}

func TestDefaultDataDir(t *testing.T) {
	home := isolate(t)
	equal(t, "home", mustRead(t, "").DataDir, filepath.Join(home, ".local/state/gatebot"))
	t.Setenv("XDG_STATE_HOME", "/state")
	equal(t, "XDG", mustRead(t, "").DataDir, "/state/gatebot")
	t.Setenv("STATE_DIRECTORY", "/var/lib/gatebot:/var/lib/other")
	equal(t, "systemd", mustRead(t, "").DataDir, "/var/lib/gatebot")
}

func TestHarmlessSlipsAreForgiven(t *testing.T) {
	isolate(t)
	t.Setenv("TOKEN", " Bot abc.def\n")
	c := mustRead(t, `
retention = "1D 12h"
owners = " Telegram: 7 "
discord = { token = "${TOKEN}", api_url = "http://127.0.0.1:1/api/" }
decision.model = "Builtin"
agents.main = { kind = " OpenAI ", url = "http://127.0.0.1:2", session = "Header: X-Session" }`)
	equal(t, "retention", c.Retention, 36*time.Hour)
	equal(t, "owners", []bool{c.IsOwner("telegram", "7"), c.IsOwner("discord", "7")}, []bool{true, false})
	equal(t, "discord", c.Discord, Platform{"abc.def", "http://127.0.0.1:1/api"})
	equal(t, "model", c.Models(), []string{Builtin})
	equal(t, "agent", c.Agents["main"], Agent{Kind: KindOpenAI, MayDecline: true, URL: "http://127.0.0.1:2", Timeout: 5 * time.Minute, SessionHeader: "X-Session"})
}

func TestAmbientKeyGoesOnlyToTypeSafe(t *testing.T) {
	isolate(t)
	t.Setenv("TYPESAFE_API_KEY", "ambient")
	for text, want := range map[string]string{
		"":                              "ambient",
		"url = '" + typeSafeURL + "'":   "ambient",
		"key = 'own'":                   "own",
		"url = 'http://127.0.0.1:8009'": "",
	} {
		equal(t, text, mustRead(t, "[decision.providers.typesafe]\n"+text).Decision.Providers[TypeSafe].Key, want)
	}
}

func TestRubricVersionFollowsTheWording(t *testing.T) {
	seen := map[string]bool{}
	for _, text := range []string{"", "yes = 'Cats'", "no = 'Cats'", "yes = 'Cats'\nversion = 'mine'"} {
		seen[mustRead(t, "[decision.rubric]\n"+text).Decision.Rubric.Version] = true
	}
	if len(seen) != 4 || !seen["mine"] {
		t.Errorf("the versions are %v", seen)
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(switchedOn(example(f)))
	for _, m := range mistakes {
		f.Add(m.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := fromText(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), fileName) {
				t.Errorf("the error does not say where: %v", err)
			}
			return
		}
		for s := range c.chats {
			checkNames(t, c, s)
		}
		checkNames(t, c, scope{})
	})
}
