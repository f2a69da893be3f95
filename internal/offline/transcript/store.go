package transcript

import (
	"context"
	"time"

	"gatebot/gate"
	"gatebot/internal/store"
)

// StoredMessages reads the messages that gatebot has kept. Those whose route
// the owner has corrected come with their label and agent.
func StoredMessages(ctx context.Context, db *store.Reader) Records {
	return stream(func(out emit) error {
		routes, err := db.Routes(ctx)
		if err != nil {
			return err
		}
		for stored, err := range db.Messages(ctx) {
			if err != nil {
				return err
			}
			route := routes[stored.Seq]
			if err := out(Record{Message: stored.Entry().Message, Label: route.Label, Agent: route.Agent}); err != nil {
				return err
			}
		}
		return nil
	})
}

// StoredLabels reads the messages that the owner has labelled. Each brings its
// own context, as the chat around it may have expired. An edited one comes as
// if its last words had been its first.
func StoredLabels(ctx context.Context, db *store.Reader) Records {
	return stream(func(out emit) error {
		for label, err := range db.Labels(ctx) {
			if err != nil {
				return err
			}
			rec := Record{Message: label.Entry.Message, Label: label.Label, Agent: label.Agent, Context: gate.History{}}
			rec.Message.Edited = time.Time{}
			original := label.History.Find(rec.Message.Chat, rec.Message.ID)
			for _, e := range label.History {
				if would := e.Verdict.Shadow; would != nil {
					e.Verdict = *would
				}
				if e != original {
					rec.Context = append(rec.Context, e)
				}
			}
			if err := out(rec); err != nil {
				return err
			}
		}
		return nil
	})
}
