package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"gatebot/internal/textfile"
)

const fileName = "config.toml"

// Load reads the file at path. With no path it looks for config.toml here and
// then in the user's config folder, and failing both reads the environment.
func Load(path string) (*Config, error) {
	if path == "" {
		if path = find(); path == "" {
			return fromEnvironment().config()
		}
	}
	text, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no config file %s; copy config.toml.example there and edit it", path)
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	}
	src, err := parse(path, string(text))
	if err != nil {
		return nil, err
	}
	return src.config()
}

// maxFileSize is a hundred times what config.toml.example takes.
const maxFileSize = 1 << 20

func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(textfile.NewReader(f), maxFileSize+1))
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s is over the limit of %d MB; is it the right file?", path, maxFileSize>>20)
	}
	return text, err
}

func find() string {
	paths := []string{fileName}
	if dir, err := os.UserConfigDir(); err == nil {
		paths = append(paths, filepath.Join(dir, "gatebot", fileName))
	}
	for _, path := range paths {
		if _, err := os.Lstat(path); err == nil {
			return path
		}
	}
	return ""
}

// config reads every section. Each comes after those whose names it may use.
func (s *source) config() (*Config, error) {
	c := &Config{Path: s.path}
	root := s.root()
	c.readDaemon(root)
	c.readPlatforms(root)
	c.readDecision(root.table("decision"))
	c.readAgents(root.namedTable("agents"))
	c.readTranscribe(root.table("transcribe"))
	c.readAccess(root)
	c.readPolicies(root)
	s.rejectUnknownKeys()
	if err := s.report(s.mistakes); err != nil {
		return nil, err
	}
	c.notRunnable = s.report(s.runMistakes)
	c.Warnings = s.ignoredVariables()
	return c, nil
}

// minSecret is the shortest secret that resists guessing over a network.
const minSecret = 16

func (c *Config) readDaemon(root *table) {
	if c.DataDir = root.path("data_dir"); c.DataDir == "" {
		c.DataDir = stateDir()
	}
	c.Retention = root.duration("retention", 30*day)
	// Taking months for minutes would erase the stored chat.
	if text, _ := root.values["retention"].(string); strings.Contains(text, "M") {
		root.fail("retention", `has an M, which could be months or minutes; write months as days, like "180d", or minutes with a small m`)
	}

	c.Secret = root.secret("secret")
	if c.Secret != "" && len(c.Secret) < minSecret {
		root.failRun("secret", "is too short; use at least %d characters, as from `openssl rand -hex 16`", minSecret)
	}
	c.PageURL = root.url("page_url", "")
	c.Listen = root.text("listen", "127.0.0.1:8790")
	host, port, err := net.SplitHostPort(c.Listen)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		root.fail("listen", `is not an address and port; write it like "127.0.0.1:8790"`)
		return
	}
	loopback := strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
	if !loopback && root.text("secret", "") == "" {
		secret := `secret = "${GATEBOT_SECRET}"`
		if c.Path == "" {
			secret = "GATEBOT_SECRET"
		}
		root.failRun("listen", `can be reached from other machines; set %s, or listen on "127.0.0.1:%s"`, secret, port)
	}
}

// stateDir follows systemd's StateDirectory= and then the XDG convention.
func stateDir() string {
	if dir := os.Getenv("STATE_DIRECTORY"); dir != "" {
		return filepath.SplitList(dir)[0]
	}
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "gatebot")
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, ".local", "state", "gatebot")
	}
	return "data"
}

func (c *Config) readTranscribe(t *table) {
	c.Transcribe = Transcribe{
		URL:      t.url("url", ""),
		Key:      t.secret("key"),
		Model:    t.text("model", "whisper-1"),
		Language: strings.ToLower(t.text("language", "")),
		Timeout:  t.timeout("timeout", 30*time.Second),
		MaxBytes: int64(t.integer("max_mb", 20, 1, 2000)) << 20,
	}
	if len(t.values) > 0 {
		t.require("url", `"http://127.0.0.1:8000/v1"`)
	}
	if n := len(c.Transcribe.Language); n == 1 || n > 3 {
		t.fail("language", `is not a language code; write it like "ru" or "en", or remove it to detect the language`)
	}
}
