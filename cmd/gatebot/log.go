package main

import (
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/lmittmann/tint"
	"golang.org/x/term"
)

// newLogger writes colour to a terminal, and plain text or JSON anywhere else.
func newLogger(w io.Writer, format, levelName string) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(levelName)) != nil {
		return nil, usagef("--log-level is %q; use debug, info, warn or error", levelName)
	}
	options := &slog.HandlerOptions{Level: level}
	switch {
	case format == "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	case format != "text":
		return nil, usagef("--log-format is %q; use text or json", format)
	case isTerminal(w):
		return slog.New(tint.NewTextHandler(w, &tint.Options{
			Level: level, TimeFormat: time.TimeOnly, NoColor: os.Getenv("NO_COLOR") != "",
		})), nil
	}
	return slog.New(slog.NewTextHandler(w, options)), nil
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
