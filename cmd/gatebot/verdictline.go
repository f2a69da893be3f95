package main

import (
	"encoding/json"
	"io"

	"gatebot/internal/offline/replay"
)

// writeVerdictLine writes what replay and try give with --json.
func writeVerdictLine(w io.Writer, step replay.Step) error {
	if step.Own() {
		return nil
	}
	return json.NewEncoder(w).Encode(replay.NewLine(step.Message, step.Verdict))
}
