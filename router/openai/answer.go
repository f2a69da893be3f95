package openai

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"gatebot/router/internal/failure"
	"gatebot/router/internal/reasoning"
)

type completion struct {
	Error   json.RawMessage
	Choices []struct {
		Error        json.RawMessage
		FinishReason string `json:"finish_reason"`
		Message      *reply
	}
}

type reply struct {
	Content json.RawMessage
	// Images is where OpenRouter puts the pictures that a model makes.
	Images       []replyPart
	Refusal      string
	ToolCalls    []struct{} `json:"tool_calls"`
	FunctionCall *struct{}  `json:"function_call"`
}

type replyPart struct {
	Type, Text string
	// Image is {"url": "…"}, or just the string.
	Image json.RawMessage `json:"image_url"`
}

var errNoCompletion = errors.New("the answer is not a chat completion; check the agent's url")

// readAnswer returns a completion as Markdown. One with nothing to post is
// silence only if the model ended it of its own accord.
func readAnswer(body []byte) (string, error) {
	var c completion
	if json.Unmarshal(body, &c) != nil {
		return "", errNoCompletion
	}
	if len(c.Choices) == 0 {
		return "", cmp.Or(failure.Reported(c.Error), errNoCompletion)
	}
	choice := c.Choices[0]
	if err := cmp.Or(failure.Reported(c.Error), failure.Reported(choice.Error)); err != nil {
		return "", err
	}
	if choice.Message == nil {
		return "", cmp.Or(stoppedBy(choice.FinishReason), errNoCompletion)
	}
	m := choice.Message
	text, refused, err := m.markdown()
	if err != nil {
		return "", err
	}
	said, unfinished := reasoning.Strip(text)
	switch {
	case strings.TrimSpace(said) != "" && choice.FinishReason != "error":
		return text, nil
	case refused:
		return "", errors.New("the model refused to answer (refusal)")
	case len(m.ToolCalls) > 0 || m.FunctionCall != nil:
		return "", stoppedBy("tool_calls")
	}
	return "", cmp.Or(stoppedBy(choice.FinishReason), unfinished)
}

// stoppedBy returns the failure that a finish_reason stands for, or nil.
func stoppedBy(reason string) error {
	var why string
	switch reason = strings.ToLower(reason); reason {
	case "length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded":
		why = "the model ran out of tokens before it answered; raise its limit on output tokens or its context length"
	case "content_filter", "safety", "recitation", "refusal", "content_filtered", "guardrail_intervened", "prohibited_content", "blocklist", "sensitive":
		why = "a content filter stopped the answer"
	case "tool_calls", "tool_call", "tool_use", "function_call", "malformed_function_call":
		why = "the model asked for a tool, and gatebot runs none; use an agent that runs its own"
	case "error", "abort", "insufficient_system_resource":
		why = "the agent broke off its answer; see its own log"
	case "", "stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete", "completed":
		return nil
	default: // it is not named, as it could be any text
		return errors.New("the agent gave no answer, and an unknown finish_reason; see its own log")
	}
	return fmt.Errorf("%s (finish_reason %s)", why, reason)
}

// markdown joins the reply's text and pictures.
func (r *reply) markdown() (text string, refused bool, err error) {
	var parts []replyPart
	if r.Content != nil && json.Unmarshal(r.Content, &text) != nil && json.Unmarshal(r.Content, &parts) != nil {
		return "", false, errors.New("the answer's content is neither text nor a list of parts")
	}
	var b strings.Builder
	b.WriteString(text)
	refused = r.Refusal != ""
	for _, p := range append(parts, r.Images...) {
		switch p.Type {
		case "text", "output_text":
			b.WriteString(p.Text)
		case "refusal":
			refused = true
		case "image_url":
			var picture struct{ URL string }
			if json.Unmarshal(p.Image, &picture) == nil || json.Unmarshal(p.Image, &picture.URL) == nil {
				b.WriteString("\n\n![](" + picture.URL + ")\n\n")
			}
		case "thinking", "reasoning", "redacted_thinking":
		default:
			err = errors.New("the answer's content has only parts that are neither text nor pictures")
		}
	}
	if b.Len() > 0 {
		err = nil
	}
	return b.String(), refused, err
}
