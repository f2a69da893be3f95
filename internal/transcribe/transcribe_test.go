package transcribe

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"gatebot/internal/config"
)

const (
	secret = "s3cret"
	note   = "OggS and some sound"
)

func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return New(config.Transcribe{
		URL: server.URL + "/v1?key=" + secret, Key: secret, Model: "whisper-1", Language: "ru", Timeout: time.Minute, MaxBytes: 1 << 20,
	})
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestTranscribe(t *testing.T) {
	c := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		file, header, err := r.FormFile("file")
		if err != nil {
			t.Error(err)
			return
		}
		sound, _ := io.ReadAll(file)
		got := strings.Join([]string{
			r.URL.Path, r.Header.Get("Authorization"), r.FormValue("model"), r.FormValue("language"),
			header.Filename, header.Header.Get("Content-Type"), string(sound),
		}, "|")
		if want := "/v1/audio/transcriptions|Bearer s3cret|whisper-1|ru|voice.ogg|audio/ogg|" + note; got != want || r.ContentLength <= 0 {
			t.Errorf("got %q with length %d, want %q", got, r.ContentLength, want)
		}
		answering(200, `{"text":" Какая завтра\n погода?\n","usage":{}}`)(w, r)
	})
	got, err := c.Transcribe(t.Context(), strings.NewReader(note), "a\"\r\nX: y.oga", "text/html\r\nX: y")
	if err != nil || got != "Какая завтра погода?" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestSilenceIsNoFailure(t *testing.T) {
	got, err := clientOf(t, answering(200, `{"text":" "}`)).Transcribe(t.Context(), strings.NewReader(note), "", "")
	if got != "" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func wantFailure(t *testing.T, c *Client, audio io.Reader, want string) {
	t.Helper()
	_, err := c.Transcribe(t.Context(), audio, "", "")
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
		t.Errorf("got %v, want an error with %q and no secret", err, want)
	}
}

func TestServerFailures(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"transcribe.key":      answering(401, secret),
		"transcribe.model":    answering(404, secret),
		"Ogg Opus":            answering(400, secret),
		"too long":            answering(413, secret),
		"redirects":           answering(307, secret),
		"500 Internal":        answering(500, `{"text":"`+secret+`"}`),
		"not answer with":     answering(200, "<html>"+secret),
		`has a "text"`:        answering(200, `{"error":"`+secret+`"}`),
		"too large":           answering(200, strings.Repeat(" ", maxAnswer+1)),
		"that the server is ": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		wantFailure(t, clientOf(t, handler), strings.NewReader(note), want)
	}

	slow := clientOf(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	slow.config.Timeout = 50 * time.Millisecond
	wantFailure(t, slow, strings.NewReader(note), "raise transcribe.timeout")
}

func TestBadNotesAreNotSent(t *testing.T) {
	c := clientOf(t, func(http.ResponseWriter, *http.Request) { t.Error("the server was called") })
	wantFailure(t, c, strings.NewReader(""), "empty")
	wantFailure(t, c, strings.NewReader(strings.Repeat("a", 1<<20+1)), "transcribe.max_mb")
	broken := &url.Error{Op: "Get", URL: "http://127.0.0.1/file/bot" + secret, Err: errors.New("reset")}
	wantFailure(t, c, iotest.ErrReader(broken), "cannot download")
}

func TestEndpoint(t *testing.T) {
	for given, want := range map[string]string{
		"":                         "/v1/audio/transcriptions",
		"/":                        "/v1/audio/transcriptions",
		"/openai/v1/":              "/openai/v1/audio/transcriptions",
		"/v1?api-version=1":        "/v1/audio/transcriptions?api-version=1",
		"/v1/audio/transcriptions": "/v1/audio/transcriptions",
		"/v1/chat/completions":     "/v1/audio/transcriptions",
		"/inference":               "/inference",
	} {
		if got := endpoint("http://localhost" + given); got != "http://localhost"+want {
			t.Errorf("%q: got %s", given, got)
		}
	}
}

func TestFormatOf(t *testing.T) {
	for _, c := range []struct{ sound, name, mime, want string }{
		{"OggS", "note.mp3", "audio/mpeg", ".ogg"},
		{"RIFF....WAVE", "", "", ".wav"},
		{"....ftypmp42", "", "video/mp4", ".m4a"},
		{"\xff\xfb", "", "audio/mpeg", ".mp3"},
		{"\xff\xfb", "NOTE.MP3", "", ".mp3"},
		{"?", "", "", ".ogg"},
	} {
		if got := formatOf([]byte(c.sound), c.name, c.mime).extension; got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
