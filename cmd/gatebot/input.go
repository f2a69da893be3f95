package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/config"
	"gatebot/internal/offline/transcript"
	"gatebot/internal/store"
)

const inputHelp = `FILE is a Telegram Desktop or DiscordChatExporter JSON export, a transcript, a
CSV sheet, gatebot's data folder or database, or - for standard input. With no
FILE it is gatebot's own store, which can be read while the daemon runs.`

// inputFlags are the flags of every command that reads chats.
type inputFlags struct {
	judgeFlags
	chats []string
}

func (f *inputFlags) add(cmd *cobra.Command) {
	f.judgeFlags.add(cmd)
	cmd.Flags().StringVar(&f.who.ID, "assistant-id", "", "the assistant's account `id` in an export, if its name is not enough")
	cmd.Flags().StringArrayVar(&f.chats, "chat", nil, "read only the chat with this `id` or title (repeatable)")
}

// storeReader picks what to take from a store: its messages or its labels.
type storeReader func(context.Context, *store.Reader) transcript.Records

// An input is the chats that a command was given.
type input struct {
	// records can be ranged over only once, as standard input may be among them.
	records transcript.Records
	// names are those from the flags, and any that a store has learnt.
	names []string
	// moves are known only from a store.
	moves  store.Moves
	stores []*store.Reader
}

// openInput opens paths, or the configured store if there are none.
func (f *inputFlags) openInput(cmd *cobra.Command, cfg *config.Config, paths []string, fromStore storeReader) (*input, error) {
	if len(paths) == 0 {
		if _, err := os.Stat(filepath.Join(cfg.DataDir, store.FileName)); errors.Is(err, fs.ErrNotExist) {
			return nil, usagef("name a FILE: gatebot has stored nothing in %s yet", cfg.DataDir)
		}
		paths = []string{cfg.DataDir}
	}
	in, who := &input{names: f.names(), moves: store.Moves{}}, f.assistant(cfg)
	var sources []transcript.Records
	for _, path := range paths {
		source, err := in.open(cmd, path, who, fromStore)
		if err != nil {
			in.close()
			return nil, err
		}
		if len(paths) > 1 {
			source = withFileName(source, path)
		}
		sources = append(sources, source)
	}
	in.records = joinSources(sources, f.chats)
	return in, nil
}

func (in *input) open(cmd *cobra.Command, path string, who transcript.Assistant, fromStore storeReader) (transcript.Records, error) {
	if path == "-" {
		return transcript.Read(stdin(cmd), who), nil
	}
	stored, err := isStore(path)
	if err != nil || !stored {
		return transcript.ReadFile(path, who), err
	}
	db, err := store.OpenReadOnly(cmd.Context(), path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is a folder with no %s; for an export, name its JSON file, such as result.json", path, store.FileName)
	}
	if err != nil {
		return nil, err
	}
	in.stores = append(in.stores, db)
	accounts, accountsErr := db.Accounts(cmd.Context())
	for _, account := range accounts {
		in.names = config.WithNames(in.names, account.Name, account.Handle)
	}
	moves, movesErr := db.Moves(cmd.Context())
	maps.Copy(in.moves, moves)
	return fromStore(cmd.Context(), db), cmp.Or(accountsErr, movesErr)
}

// policy returns a chat's settings as the daemon finds them, under its old id too.
func (in *input) policy(cfg *config.Config, chat channels.Chat) gate.Policy {
	return cfg.Policy(in.moves.IDs(chat)...)
}

// keepInMemory reads all the records, which can then be ranged over again.
func (in *input) keepInMemory() error {
	var all []transcript.Record
	for rec, err := range in.records {
		if err != nil {
			return err
		}
		all = append(all, rec)
	}
	in.records = func(yield func(transcript.Record, error) bool) {
		for _, rec := range all {
			if !yield(rec, nil) {
				return
			}
		}
	}
	return nil
}

func (in *input) close() {
	for _, db := range in.stores {
		_ = db.Close() // it was only read
	}
}

// isStore reports whether path is a folder or an SQLite database.
func isStore(path string) (bool, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, fmt.Errorf("there is no file %s", path)
	}
	if err != nil {
		return false, err
	}
	if !info.Mode().IsRegular() { // a look into a pipe would use up its start
		return info.IsDir(), nil
	}
	f, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer f.Close()
	const magic = "SQLite format 3\x00"
	start, err := io.ReadAll(io.LimitReader(f, int64(len(magic))))
	return string(start) == magic, err
}

// withFileName notes each record's file. The name also stands in for a missing
// chat, so that two such files are not taken for one conversation.
func withFileName(records transcript.Records, name string) transcript.Records {
	return func(yield func(transcript.Record, error) bool) {
		for rec, err := range records {
			rec.File = name
			if rec.Message.Chat.ID == "" {
				rec.Message.Chat.ID = name
			}
			if !yield(rec, err) {
				return
			}
		}
	}
}

// joinSources yields each source in turn, and only the given chats if there are any.
func joinSources(sources []transcript.Records, chats []string) transcript.Records {
	return func(yield func(transcript.Record, error) bool) {
		found := len(chats) == 0
		for _, source := range sources {
			for rec, err := range source {
				if err == nil && len(chats) > 0 && !chatIsAmong(rec.Message.Chat, chats) {
					continue
				}
				if found = true; !yield(rec, err) || err != nil {
					return
				}
			}
		}
		if !found {
			yield(transcript.Record{}, usagef("no chat matches --chat %s; gatebot replay shows each chat's id and title", strings.Join(chats, ", ")))
		}
	}
}

func chatIsAmong(chat channels.Chat, wanted []string) bool {
	return slices.ContainsFunc(wanted, func(w string) bool {
		return w == chat.Key() || w == store.ChatKey(chat) || w == chat.ID || strings.EqualFold(w, chat.Title)
	})
}

// stdin returns standard input as a reader that Ctrl-C can interrupt.
func stdin(cmd *cobra.Command) io.Reader {
	r, w := io.Pipe()
	stop := context.AfterFunc(cmd.Context(), func() { w.CloseWithError(cmd.Context().Err()) })
	go func() {
		_, err := io.Copy(w, cmd.InOrStdin())
		w.CloseWithError(err)
		stop()
	}()
	return r
}
