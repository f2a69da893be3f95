// Package doctor checks a set-up from end to end, and gives the fix for each
// fault. It is safe beside a running gatebot: it takes no messages from a
// platform, posts none, and wakes no agent unless told to.
package doctor

import (
	"context"
	"fmt"
	"iter"
	"log/slog"
	"maps"
	"slices"

	"gatebot/internal/config"
	"gatebot/internal/model/providers"
)

// A Status is how a check went.
type Status string

// The statuses.
const (
	OK   Status = "ok"
	Warn Status = "warn" // gatebot runs, but perhaps not as the owner means it to
	Fail Status = "fail"
)

// A Finding is the result of one check. It holds no secret.
type Finding struct {
	Status  Status `json:"status"`
	Subject string `json:"subject"`
	Detail  string `json:"detail"`
	// Fix is what to do, where Detail does not already say.
	Fix string `json:"fix,omitempty"`
}

// Options say how far to go.
type Options struct {
	// AskAgents sends each HTTP agent a real turn.
	AskAgents bool
}

// Check yields findings in the order of a message's path, and stops when ctx ends.
func Check(ctx context.Context, cfg *config.Config, options Options) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		models := providers.New(slog.New(slog.DiscardHandler))
		defer models.Close()
		d := &doctor{cfg: cfg, options: options, models: models}
		for _, c := range d.checks() {
			r := &report{subject: c.subject}
			c.run(ctx, r)
			for _, f := range r.findings {
				if ctx.Err() != nil || !yield(f) {
					return
				}
			}
		}
	}
}

type doctor struct {
	cfg     *config.Config
	options Options
	models  *providers.Registry
}

type check struct {
	subject string
	run     func(context.Context, *report)
}

func (d *doctor) checks() []check {
	all := []check{{SubjectConfig, d.config}, {"data folder", d.dataFolder}, {"overrides", d.overrides}, {"listen", d.listen}}
	if d.cfg.Telegram.Token != "" {
		all = append(all, check{"telegram", d.telegram})
	}
	if d.cfg.Discord.Token != "" {
		all = append(all, check{"discord", d.discord})
	}
	if d.cfg.APIKey != "" {
		all = append(all, check{"api", d.api})
	}
	if d.cfg.Transcribe.URL != "" {
		all = append(all, check{"transcribe", d.transcribe})
	}
	for _, name := range d.cfg.Models() {
		all = append(all, check{"model " + name, func(ctx context.Context, r *report) { d.model(ctx, r, name) }})
	}
	for _, name := range slices.Sorted(maps.Keys(d.cfg.Agents)) {
		all = append(all, check{"agent " + name, func(ctx context.Context, r *report) { d.agent(ctx, r, name) }})
	}
	return all
}

// A report gathers the findings on one subject.
type report struct {
	subject  string
	findings []Finding
}

func (r *report) ok(format string, args ...any) { r.add(OK, fmt.Sprintf(format, args...), "") }
func (r *report) warn(detail, fix string)       { r.add(Warn, detail, fix) }
func (r *report) fail(detail, fix string)       { r.add(Fail, detail, fix) }

func (r *report) add(status Status, detail, fix string) {
	r.findings = append(r.findings, Finding{status, r.subject, detail, fix})
}
