package webhook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"gatebot/router/internal/failure"
)

// These say that a body has no answer in it, though it is not empty. That is no
// failure, as the workflow may post by itself, but it is most often a mistake.
var (
	errReceipt = errors.New(`the webhook answered before its workflow ran, so nothing is posted; ` +
		`in n8n set the Webhook node's Respond to "When Last Node Finishes" or "Using 'Respond to Webhook' Node", ` +
		`and in Make end with a Webhook response module`)
	errNoText = errors.New(`the webhook's JSON has no "text", "reply" or "output", so nothing is posted; ` +
		`answer with {"text": "..."}, or with {} to say nothing`)
)

var (
	looksLikeJSON = regexp.MustCompile(`^(\[\s*)?\{\s*["}]`)
	looksLikePage = regexp.MustCompile(`(?i)^<(!doctype|html)`)
	// receipt matches what n8n and Make answer when they are not told to wait.
	receipt = regexp.MustCompile(`^(Accepted|\{\s*"message":\s*"Workflow (was|got) started\.?"\s*\})$`)
)

// readAnswer goes by the body alone: hand-made webhooks seldom set the right content type.
func readAnswer(body []byte) (string, error) {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	switch {
	case !utf8.Valid(body):
		return "", errors.New("the answer is not UTF-8 text")
	case looksLikePage.Match(body):
		return "", errors.New("the answer is a web page; check the agent's url")
	case receipt.Match(body):
		return "", errReceipt
	case looksLikeJSON.Match(body):
		return readObjects(body)
	case string(body) == "[]":
		return "", nil
	}
	var quoted string
	if json.Unmarshal(body, &quoted) == nil {
		return quoted, nil
	}
	return string(body), nil
}

// readObjects takes an object, or the list of them that n8n answers with.
func readObjects(body []byte) (string, error) {
	if body[0] == '{' {
		body = append(append([]byte("["), body...), ']')
	}
	var objects []struct{ Text, Reply, Output, Error json.RawMessage }
	malformed := errors.New(`the answer is not JSON of the form {"text": "..."}`)
	if json.Unmarshal(body, &objects) != nil {
		return "", malformed
	}
	var texts []string
	var reported error
	hasField := len(bytes.Trim(body, "[{}] \t\r\n")) == 0
	for _, o := range objects {
		var text string
		for _, field := range []json.RawMessage{o.Text, o.Reply, o.Output} {
			if field != nil && text == "" && json.Unmarshal(field, &text) != nil {
				return "", malformed
			}
			hasField = hasField || field != nil
		}
		if text != "" {
			texts = append(texts, text)
		}
		reported = cmp.Or(reported, failure.Reported(o.Error))
	}
	switch {
	case len(texts) > 0:
		return strings.Join(texts, "\n\n"), nil
	case reported == nil && !hasField:
		return "", errNoText
	}
	return "", reported
}
