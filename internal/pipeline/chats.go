package pipeline

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"gatebot/channels"
	"gatebot/internal/recent"
	"gatebot/internal/store"
)

// chats is what is known of whole chats, which their topics share.
type chats struct {
	store *store.Store
	// refused holds the chats that the log has named as not allowed.
	refused *recent.Map[struct{}]
	// unread counts each chat's messages in a language that its model does not know.
	unread *recent.Map[int]

	mu    sync.Mutex
	moves store.Moves
	// These are keyed by the whole chat's name, as home returns it.
	mutes     map[string]time.Time
	uninvited map[string][]time.Time
	// hushes is keyed by conversation.
	hushes map[string]time.Time
}

func loadChats(ctx context.Context, s *store.Store) (*chats, error) {
	moves, movesErr := s.Moves(ctx)
	mutes, mutesErr := s.Mutes(ctx)
	hushes, hushesErr := s.Hushes(ctx)
	cs := &chats{
		store: s, refused: recent.New[struct{}](5000), unread: recent.New[int](5000),
		moves: moves, mutes: mutes, hushes: hushes, uninvited: map[string][]time.Time{},
	}
	return cs, errors.Join(movesErr, mutesErr, hushesErr)
}

func (cs *chats) move(from, to channels.Chat) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.moves[store.ChatKey(to)] = from.ID
	cs.store.SaveMove(store.ChatKey(to), from.ID)
}

// ids returns the chat and, if it has moved, the chat that it was.
func (cs *chats) ids(chat channels.Chat) []channels.Chat {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.moves.IDs(chat)
}

// conversation names a conversation. A chat that moves keeps its first name,
// and with it its history and its agents' sessions.
func (cs *chats) conversation(chat channels.Chat) string {
	ids := cs.ids(chat)
	return ids[len(ids)-1].Key()
}

// home names the whole chat in the same way.
func (cs *chats) home(chat channels.Chat) string {
	chat.Topic = ""
	return cs.conversation(chat)
}

func (cs *chats) mute(home string, until time.Time) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.mutes[home] = until
	cs.store.SaveMute(home, until)
}

func (cs *chats) hush(conversation string, until time.Time) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.hushes[conversation] = until
	cs.store.SaveHush(conversation, until)
}

// mutedUntil returns when a conversation's quiet ends, and whether a hush asked for it.
func (cs *chats) mutedUntil(chat channels.Chat) (until time.Time, hushed bool) {
	home, conversation := cs.home(chat), cs.conversation(chat)
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if hush := cs.hushes[conversation]; hush.After(cs.mutes[home]) {
		return hush, true
	}
	return cs.mutes[home], false
}

// countUninvited returns how often the model alone let a message through in the
// hour before now. Only chats that it is asked about are tracked.
func (cs *chats) countUninvited(ctx context.Context, home string, now time.Time) int {
	since := now.Add(-time.Hour)
	cs.mu.Lock()
	_, tracked := cs.uninvited[home]
	cs.mu.Unlock()
	var stored []time.Time
	if !tracked {
		stored, _ = cs.store.Uninvited(ctx, home, since) // if it cannot be read, err towards passing
	}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	times, tracked := cs.uninvited[home]
	if !tracked {
		times = stored
	}
	times = slices.DeleteFunc(times, since.After)
	cs.uninvited[home] = times
	return len(times)
}

func (cs *chats) addUninvited(home string, at time.Time) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if times, tracked := cs.uninvited[home]; tracked {
		cs.uninvited[home] = append(slices.DeleteFunc(times, at.Add(-time.Hour).After), at)
	}
}
