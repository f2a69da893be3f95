package pipeline

import (
	"context"
	"fmt"
	"time"
)

// maxBacklog bounds the messages in memory that wait for the gate or an HTTP
// agent. Beyond it the platforms are left to hold new ones.
const maxBacklog = 20_000

var errBacklogFull = fmt.Errorf("%d messages are waiting for a model or an agent", maxBacklog)

// backlog counts the messages that wait for the gate or an HTTP agent.
func (p *Pipeline) backlog() (n int) {
	for _, pl := range p.platforms {
		pl.mu.Lock()
		n += len(pl.undecided)
		for _, turns := range pl.turns {
			n += turns.Len()
		}
		pl.mu.Unlock()
	}
	return n
}

// awaitRoom returns once the backlog can take more, or ctx has ended.
func (p *Pipeline) awaitRoom(ctx context.Context) error {
	receiving := part{kind: "receiving"}
	for ctx.Err() == nil && p.backlog() >= maxBacklog {
		p.outages.fail(receiving, errBacklogFull.Error(), "no chat's new messages are being fetched")
		time.Sleep(100 * time.Millisecond)
	}
	p.outages.recover(receiving)
	return ctx.Err()
}
