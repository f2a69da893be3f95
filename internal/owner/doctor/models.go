package doctor

import (
	"bytes"
	"context"
	_ "embed" // the voice note
	"fmt"
	"slices"
	"time"

	"gatebot/channels"
	"gatebot/decision"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/httpx"
	"gatebot/internal/model/providers"
	"gatebot/internal/onnx/catalog"
	"gatebot/internal/transcribe"
)

// model has the real gate judge a message of our own with that model alone.
func (d *doctor) model(ctx context.Context, r *report, name string) {
	cfg, err := d.cfg.Offline(&name, nil)
	if err != nil {
		r.fail(err.Error(), "")
		return
	}
	cfg.Decision.Timeout, cfg.Decision.Confirm = decision.MaxTimeout, "" // to learn how long it needs
	g, err := d.models.Gate(ctx, cfg, providers.Options{Wait: true})
	if err != nil {
		r.fail(err.Error(), "")
		return
	}
	start := time.Now()
	v := g.Judge(ctx, gate.Input{
		Messages: []channels.Message{{Text: "How many kilometres is 12 miles?"}},
		Policy:   gate.Policy{Allowed: true, Mode: gate.ModeGate, Model: name},
	})
	took := time.Since(start)
	if v.Scores == nil {
		r.fail(fmt.Sprintf("no decision (%s): %s", v.Cause, v.Detail), "")
		return
	}
	provider, id := config.SplitModel(name)
	// A message with its history takes longer than ours.
	needs := min((2*took).Truncate(time.Second)+time.Second, decision.MaxTimeout)
	key, limit, late := "timeout", d.cfg.Decision.Timeout, "a message is forwarded unjudged"
	if d.onlyConfirms(name) {
		key, limit, late = "confirm_timeout", d.cfg.Decision.ConfirmTimeout, "a guess passes unconfirmed"
	}
	raise := func(to time.Duration) string {
		return fmt.Sprintf(`set %s = "%v" under [decision], or choose a faster model`, key, to)
	}
	switch advised := d.advisedTimeout(provider, id); {
	case took > limit:
		r.fail(fmt.Sprintf("it took %v, and after %v %s", rounded(took), limit, late), raise(max(needs, advised)))
	case 2*took > limit || advised > limit:
		r.warn(fmt.Sprintf("it took %v over a short message, so longer ones may miss the timeout of %v", rounded(took), limit), raise(max(needs, advised)))
	default:
		r.ok("it decided in %v%s", rounded(took), whereTextGoes(cfg.Decision.Providers[provider].URL))
	}
}

func (d *doctor) onlyConfirms(model string) bool {
	without := *d.cfg
	without.Decision.Confirm = ""
	return !slices.Contains(without.Models(), model)
}

// advisedTimeout returns what the catalogue says that a local model needs, or 0.
func (d *doctor) advisedTimeout(provider, id string) time.Duration {
	if provider != config.Onnx {
		return 0
	}
	m, _ := catalog.NewStore(d.cfg.Decision.ONNX.Dir, d.cfg.Decision.ONNX.Runtime).Model(id)
	return m.Timeout
}

// silence is half a second of Ogg Opus, which both platforms record and not every server reads:
//
//	head -c 16000 /dev/zero | opusenc --raw --raw-rate 16000 --raw-chan 1 --padding 0 - silence.ogg
//
//go:embed silence.ogg
var silence []byte

func (d *doctor) transcribe(ctx context.Context, r *report) {
	start := time.Now()
	if _, err := transcribe.New(d.cfg.Transcribe).Transcribe(ctx, bytes.NewReader(silence), "", ""); err != nil {
		r.fail(err.Error(), "")
		return
	}
	r.ok("it took a voice note in %v%s", rounded(time.Since(start)), whereTextGoes(d.cfg.Transcribe.URL))
}

func rounded(d time.Duration) time.Duration {
	if d < time.Millisecond {
		return d.Round(time.Microsecond)
	}
	return d.Round(time.Millisecond)
}

// whereTextGoes ends a finding on a server that is not on this machine.
func whereTextGoes(url string) string {
	if url == "" || httpx.IsLocal(url) {
		return ""
	}
	return "; chat text is sent to " + httpx.Origin(url)
}
