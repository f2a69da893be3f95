package store

import (
	"context"
	"database/sql"

	"gatebot/internal/config"
)

// overridesFormat is the first format with overrides, and with an agent in labels.
const overridesFormat = 3

// maxExamples is how many corrected messages serve as examples of one agent's subject.
const maxExamples = 20

// SaveOverride stores an override in place of any for the same chat and model.
// One that sets nothing only removes.
func (s *Store) SaveOverride(o config.Override) {
	switch {
	case o.Model == "" && o.Mode == "":
		s.queue(write{"DELETE FROM modes WHERE chat = ?", []any{o.Chat}})
	case o.Model == "":
		s.queue(write{"INSERT OR REPLACE INTO modes (chat, mode) VALUES (?, ?)", []any{o.Chat, string(o.Mode)}})
	case o.Reply == nil:
		s.queue(write{"DELETE FROM thresholds WHERE chat = ? AND model = ?", []any{o.Chat, o.Model}})
	default:
		s.queue(write{"INSERT OR REPLACE INTO thresholds (chat, model, reply, not_for_bot) VALUES (?, ?, ?, ?)",
			[]any{o.Chat, o.Model, o.Reply, o.NotForBot}})
	}
}

// Overridden returns cfg with the owner's stored overrides and examples.
func (r *Reader) Overridden(ctx context.Context, cfg *config.Config) (*config.Config, error) {
	if format, err := formatVersion(ctx, r.db.Load()); err != nil || format < overridesFormat {
		return cfg, err
	}
	overrides, err := all(ctx, r, func(rows *sql.Rows) (o config.Override, err error) {
		err = rows.Scan(&o.Chat, &o.Mode, &o.Model, &o.Reply, &o.NotForBot)
		return o, err
	}, "SELECT chat, mode, '', NULL, NULL FROM modes UNION ALL SELECT chat, '', model, reply, not_for_bot FROM thresholds")
	if err != nil {
		return cfg, err
	}
	examples, err := r.Examples(ctx)
	return cfg.WithOverrides(overrides).WithExamples(examples), err
}

// Examples returns the words of the messages whose route the owner has
// corrected, by agent and newest first.
func (r *Reader) Examples(ctx context.Context) (map[string][]string, error) {
	labels, err := all(ctx, r, scanLabel, "SELECT "+labelColumns+`, agent FROM labels WHERE seq IN (
		SELECT seq FROM (SELECT seq, row_number() OVER (PARTITION BY agent ORDER BY labelled DESC) AS place FROM labels WHERE agent != '')
		WHERE place <= ?) ORDER BY labelled DESC`, maxExamples)
	examples := map[string][]string{}
	for _, l := range labels {
		if words := l.Entry.Message.Words(); words != "" {
			examples[l.Agent] = append(examples[l.Agent], words)
		}
	}
	return examples, err
}

// Routes returns the labels that name an agent, by Seq, with only Label and Agent set.
func (r *Reader) Routes(ctx context.Context) (map[int64]Label, error) {
	if format, err := formatVersion(ctx, r.db.Load()); err != nil || format < overridesFormat {
		return nil, err
	}
	return labelsBySeq(ctx, r, "SELECT seq, label, agent FROM labels WHERE agent != ''")
}
