package transcript

import (
	"errors"
	"fmt"
	"io"
	"strconv"
)

// An export reads the JSON of Telegram Desktop or DiscordChatExporter.
type export struct {
	*document
	who    Assistant
	out    emit
	quotes quotes
	// found says that there was a list of messages or chats, even an empty one.
	found bool
}

func readExport(r io.Reader, who Assistant, out emit) error {
	e := &export{document: newDocument(r), who: who, out: out}
	// The parts of a split export may have been joined into one file.
	for first := true; first || e.dec.More(); first = false {
		if err := e.chat(true); err != nil {
			return err
		}
	}
	if !e.found {
		return errors.New(`this JSON has no "messages", "chats" or "text"; give a Telegram or Discord export, a transcript or a CSV sheet`)
	}
	return nil
}

// chat reads the object that holds one chat's messages. At the root it may hold
// a Telegram account's chats instead.
func (e *export) chat(root bool) error {
	var telegram telegramChat
	var discord discordChat
	begun := false
	return e.object(func(key string) error {
		late := begun && (key == "id" || key == "type" || key == "channel")
		begun = begun || key == "messages"
		switch {
		case late:
			return atLine(e.line(), fmt.Errorf(`the chat's %q comes after its messages, so something has reordered this file; use the export as it was saved`, key))
		case key == "id":
			return e.decode(&telegram.id)
		case key == "name":
			return e.decode(&telegram.name)
		case key == "type":
			return e.decode(&telegram.kind)
		case key == "guild":
			return e.decode(&discord.guild)
		case key == "channel":
			return e.decode(&discord.channel)
		case key == "messages" && discord.channel.ID != "":
			e.found = true
			return e.discordMessages(discord.chat())
		case key == "messages" && telegram.kind != "verification_codes": // those are login codes
			e.found = true
			return e.telegramMessages(telegram.chat())
		case root && (key == "chats" || key == "left_chats"):
			e.found = true
			return e.account()
		}
		return e.skip()
	})
}

func (e *export) account() error {
	return e.object(func(key string) error {
		if key != "list" {
			return e.skip()
		}
		return e.list(func() error { return e.chat(false) })
	})
}

// readList reads a transcript that was saved as one JSON list.
func readList(r io.Reader, who Assistant, out emit) error {
	d, rs := newDocument(r), rows{who: who}
	n := 0
	item := func() error {
		var r row
		if err := d.decode(&r); err != nil {
			return err
		}
		if n++; r.ID == "" {
			r.ID = scalar(strconv.Itoa(n))
		}
		rec, err := rs.record(r, d.line())
		if err != nil {
			return err
		}
		return out(rec)
	}
	// Several may have been joined into one file.
	for first := true; first || d.dec.More(); first = false {
		if err := d.list(item); err != nil {
			return err
		}
	}
	return nil
}
