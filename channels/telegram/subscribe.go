package telegram

import (
	"context"
	"slices"

	"gatebot/internal/platform/botapi"
)

// Subscribe sets the kinds of update to receive, as allowed_updates does: an
// empty list means Telegram's default set, as at first, and nil means whatever
// this bot last asked for. Messages, edits and reactions are added to each.
func (c *Channel) Subscribe(kinds []string) {
	if kinds != nil {
		kinds = withOwnKinds(kinds)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Equal(kinds, c.kinds) {
		c.kinds = kinds
		c.interrupt()
	}
}

// subscription returns the kinds for a poll to ask for. Subscribe calls
// interrupt if they change meanwhile.
func (c *Channel) subscription(ctx context.Context, interrupt context.CancelFunc) ([]string, error) {
	c.mu.Lock()
	kinds := c.kinds
	c.interrupt = interrupt
	c.mu.Unlock()
	if kinds != nil {
		return kinds, nil
	}
	last, err := c.bot.GetWebhookInfo(ctx) // it reports a poller's allowed_updates too
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.kinds == nil {
		c.kinds = withOwnKinds(last.AllowedUpdates)
	}
	return c.kinds, nil
}

// withOwnKinds adds what the gate needs to a list of allowed_updates.
func withOwnKinds(kinds []string) []string {
	if len(kinds) == 0 {
		kinds = botapi.DefaultKinds()
	}
	kinds = append([]string{botapi.KindMessage, botapi.KindEdit, botapi.KindReaction}, kinds...)
	slices.Sort(kinds)
	return slices.Compact(kinds)
}
