package explain

import (
	"cmp"

	"gatebot/decision"
)

var causes = map[decision.Cause]string{
	decision.CredentialsUnavailable: "the model's key is not set",
	decision.Authentication:         "the model refused its key",
	decision.RateLimited:            "the model's rate limit was reached",
	decision.Transport:              "the model could not be reached",
	decision.UnsupportedInput:       "the model cannot read this message",
	decision.InvalidResponse:        "the model's answer made no sense",
	decision.Loading:                "the model is still loading",
	decision.Overloaded:             "too many decisions were waiting",
	decision.CircuitOpen:            "the model kept failing and is being left alone for a while",
	decision.Deadline:               "the model took too long",
	decision.Panic:                  "gatebot hit a bug",

	// The pipeline's own.
	"history":       "the chat's history could not be read",
	"transcription": "the voice note could not be transcribed",
}

// Cause says why a model gave no decision, as a clause.
func Cause(c decision.Cause) string { return cmp.Or(causes[c], string(c)) }
