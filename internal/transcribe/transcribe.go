// Package transcribe turns a voice note into text, through any server with
// OpenAI's /audio/transcriptions endpoint.
package transcribe

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"

	"gatebot/internal/config"
	"gatebot/internal/httpx"
)

// A Client calls one server. It is safe for concurrent use.
type Client struct {
	config config.Transcribe
	url    string
	http   *http.Client
}

// New returns a client for the [transcribe] section, which must have a URL.
func New(c config.Transcribe) *Client {
	return &Client{config: c, url: endpoint(c.URL), http: httpx.NewClient(c.URL)}
}

// endpoint takes a server's address, its API's base or the endpoint itself,
// which whisper.cpp calls /inference.
func endpoint(rawURL string) string {
	if u, err := url.Parse(rawURL); err == nil {
		if last := path.Base(u.Path); last == "transcriptions" || last == "inference" {
			return rawURL
		}
	}
	return httpx.OpenAIURL(rawURL, "/audio/transcriptions")
}

const maxAnswer = 1 << 20

// Transcribe returns what is said in audio, which is "" for silence. The name
// and MIME type only tell the format, and may be empty. No error holds speech
// or a secret.
func (c *Client) Transcribe(ctx context.Context, audio io.Reader, name, mime string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	text, err := c.transcribe(ctx, audio, name, mime)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return "", fmt.Errorf("no transcript in %s; raise transcribe.timeout if the server needs longer", c.config.Timeout)
	}
	return text, err
}

func (c *Client) transcribe(ctx context.Context, audio io.Reader, name, mime string) (string, error) {
	// Read whole, because some servers refuse a body of unknown length.
	sound, err := httpx.ReadAll(audio, c.config.MaxBytes)
	switch {
	case errors.Is(err, httpx.ErrTooLarge):
		return "", fmt.Errorf("the voice note is over transcribe.max_mb, which is %d", c.config.MaxBytes>>20)
	case err != nil:
		return "", fmt.Errorf("cannot download the voice note: %w", httpx.Scrub(err))
	case len(sound) == 0:
		return "", errors.New("the voice note is an empty file")
	}
	body, contentType := c.form(sound, formatOf(sound, name, mime))
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return "", httpx.Scrub(err)
	}
	req.Header = httpx.Header(contentType, c.config.Key)
	resp, err := c.http.Do(req)
	if err != nil {
		return "", fmt.Errorf("%w; check that the server is running at transcribe.url", httpx.Scrub(err))
	}
	defer resp.Body.Close()
	return c.read(resp)
}

func (c *Client) read(resp *http.Response) (string, error) {
	origin := httpx.Origin(c.url)
	if code := resp.StatusCode; code/100 != 2 {
		return "", fmt.Errorf("%s answered %s%s", origin, httpx.Status(code), hint(code))
	}
	body, err := httpx.ReadAll(resp.Body, maxAnswer)
	if err != nil {
		return "", fmt.Errorf("%s: %w", origin, err)
	}
	// A missing text is a failure, which forwards the note. Silence drops it.
	var answer struct {
		Text *string `json:"text"`
	}
	if json.Unmarshal(body, &answer) != nil || answer.Text == nil {
		return "", fmt.Errorf(`%s did not answer with JSON that has a "text"; check transcribe.url`, origin)
	}
	return strings.Join(strings.Fields(*answer.Text), " "), nil
}

func hint(status int) string {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return "; check transcribe.key"
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		return "; check transcribe.url and transcribe.model"
	case status == http.StatusBadRequest, status == http.StatusUnsupportedMediaType, status == http.StatusUnprocessableEntity:
		return "; check transcribe.model and transcribe.language, and that the server reads Ogg Opus"
	case status == http.StatusRequestEntityTooLarge:
		return "; the voice note is too long for this server"
	case status/100 == 3:
		return "; redirects are not followed, so set transcribe.url to the final address"
	}
	return ""
}
