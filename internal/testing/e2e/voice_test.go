package e2e_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"gatebot/internal/testing/e2e/rig"
)

// speak returns a voice note as the platforms record it, in Ogg Opus.
func speak(t testing.TB, text string) []byte {
	wave, err := exec.Command("espeak-ng", "-v", "en-us", "-s", "140", "--stdout", text).Output()
	if err != nil {
		t.Fatal("espeak-ng: ", err)
	}
	encode := exec.Command("opusenc", "--quiet", "--ignorelength", "--bitrate", "32", "-", "-")
	encode.Stdin = bytes.NewReader(wave)
	note, err := encode.Output()
	if err != nil {
		t.Fatal("opusenc: ", err)
	}
	return note
}

// TestRealSpeech needs espeak-ng, opusenc and a Whisper server, which .ci/voice provides.
func TestRealSpeech(t *testing.T) {
	url, model := os.Getenv("GATEBOT_WHISPER_URL"), os.Getenv("GATEBOT_WHISPER_MODEL")
	if url == "" {
		t.Skip("run .ci/voice")
	}
	for _, c := range []struct{ platform, chatter, request, word string }{
		{"telegram", "That was so funny, see you all at dinner.", "What is the weather in London tomorrow?", "london"},
		{"discord", "I am on my way home now, love you.", "How many kilometers is twelve miles?", "miles"},
	} {
		t.Run(c.platform, func(t *testing.T) {
			w := newWorld(t, c.platform, false)
			w.start(fmt.Sprintf("[transcribe]\nurl = %q\nmodel = %q\ntimeout = '80s'", url, model))

			chatter := w.Post(rig.Message{From: boris, Voice: speak(t, c.chatter)})
			w.wantVerdict(chatter, "drop no-reply-needed")
			request := w.Post(rig.Message{From: lera, Voice: speak(t, c.request)})
			w.wantVerdict(request, "forward needs-reply")

			wake := w.wantWakes(turn(request))[0]
			t.Logf("the agent got %q, after %q", wake.Text(), contextOf(wake))
			if !strings.Contains(strings.ToLower(wake.Text()), c.word) {
				t.Errorf("the agent was not told of %q", c.word)
			}
		})
	}
}
