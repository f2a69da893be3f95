package transcript

import (
	"context"

	"gatebot/gate"
	"gatebot/internal/store"
)

// StoredMessages reads the messages that gatebot has kept.
func StoredMessages(ctx context.Context, db *store.Reader) Records {
	return stream(func(out emit) error {
		for stored, err := range db.Messages(ctx) {
			if err != nil {
				return err
			}
			if err := out(Record{Message: stored.Entry().Message}); err != nil {
				return err
			}
		}
		return nil
	})
}

// StoredLabels reads the messages that the owner has labelled. Each brings its
// own context, as the chat around it may have expired.
func StoredLabels(ctx context.Context, db *store.Reader) Records {
	return stream(func(out emit) error {
		for label, err := range db.Labels(ctx) {
			if err != nil {
				return err
			}
			rec := Record{Message: label.Entry.Message, Label: label.Label, Context: gate.History{}}
			for _, e := range label.History {
				if would := e.Verdict.Shadow; would != nil {
					e.Verdict = *would
				}
				rec.Context = append(rec.Context, e)
			}
			if err := out(rec); err != nil {
				return err
			}
		}
		return nil
	})
}
