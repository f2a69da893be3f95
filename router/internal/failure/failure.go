// Package failure names why an agent failed, in gatebot's own words. The
// agent's words may echo the chat or the key, so they never reach an error.
package failure

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"gatebot/internal/httpx"
)

// ErrTooLong says that the agent refused a request for its size.
var ErrTooLong = errors.New("the request is longer than the agent's context length allows")

var causes = []struct {
	words *regexp.Regexp
	err   error
}{
	{regexp.MustCompile(`(?i)context.?(length|size|window|limit|overflow)|(prompt|input|request|message)s?.{0,20}too.(long|large)|` +
		`too many (input )?tokens|maximum (number of tokens|prompt length|model length)|reduce the length|tokens.{0,30}must be <=|token limit|` +
		`must have less than \d+ tokens|range of input length|(prompt|input)( tokens| length)? exceeds?|string.too.long|payload.too.large`), ErrTooLong},
	{regexp.MustCompile(`(?i)rate.?limit`), errors.New("it is over its rate limit")}, // often with a link to billing
	{regexp.MustCompile(`(?i)quota|credit|billing|insufficient.(balance|funds)`), errors.New("its quota or credit is used up")},
	{regexp.MustCompile(`(?i)overloaded`), errors.New("it is overloaded")},
	{regexp.MustCompile(`(?i)api.?key|unauthori[sz]ed`), errors.New("a key was refused")},
	{regexp.MustCompile(`(?i)model.{0,80}(not.found|does not exist)`), errors.New("it has no such model")},
	{regexp.MustCompile(`(?i)timed? ?out`), errors.New("it timed out")},
	{regexp.MustCompile(`(?i)content.(filter|policy)|moderation`), errors.New("its content filter stopped the answer")},
}

func cause(words []byte) error {
	for _, c := range causes {
		if c.words.Match(words) {
			return c.err
		}
	}
	return nil
}

// Explain adds the cause to an error from httpx.Endpoint.Post, if the agent gave one.
func Explain(err error) error {
	refusal, ok := errors.AsType[*httpx.StatusError](err)
	if !ok {
		return err
	}
	why := cause(refusal.Body)
	if refusal.Code == http.StatusRequestEntityTooLarge {
		why = ErrTooLong
	}
	switch {
	case errors.Is(why, ErrTooLong): // the usual advice for this status would mislead
		return fmt.Errorf("status %s: %w", httpx.Status(refusal.Code), why)
	case why != nil:
		return fmt.Errorf("%w (%w)", err, why)
	}
	return err
}

var (
	noError = regexp.MustCompile(`^(|null|false|0|""|\{\s*\}|\[\s*\])$`)
	// code finds a name like "server_error" or a status, which cannot be a key or a sentence.
	code = regexp.MustCompile(`"(?:code|type)"\s*:\s*"?([a-z]{2,20}(?:_[a-z]{2,20}){1,4}|\d{3})\b`)
)

// Reported returns the error that the "error" field of a 2xx answer stands for, or nil.
func Reported(field json.RawMessage) error {
	if noError.Match(field) {
		return nil
	}
	what := "the agent answered with an error"
	if found := code.FindSubmatch(field); found != nil {
		what += fmt.Sprintf(" (%s)", found[1])
	}
	if why := cause(field); why != nil {
		return fmt.Errorf("%s: %w", what, why)
	}
	return errors.New(what + "; see its own log")
}
