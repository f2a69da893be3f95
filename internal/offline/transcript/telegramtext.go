package transcript

import (
	"bytes"
	"encoding/json"
	"strings"

	"gatebot/channels"
)

// telegramText is a string, or a list of strings and formatted pieces.
type telegramText []telegramPiece

type telegramPiece struct {
	Type   string `json:"type"`
	Text   string `json:"text"`
	UserID scalar `json:"user_id"`
}

func (t *telegramText) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		*t = nil // some versions write the field twice
		return json.Unmarshal(data, (*[]telegramPiece)(t))
	}
	*t = make(telegramText, 1)
	return (*t)[0].UnmarshalJSON(data)
}

func (p *telegramPiece) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, &p.Text)
	}
	type fields telegramPiece
	return json.Unmarshal(data, (*fields)(p))
}

// message returns a message with the text, its tags and its command.
func (t telegramText) message(who Assistant) channels.Message {
	var m channels.Message
	var text strings.Builder
	for _, p := range t {
		switch p.Type {
		case "mention_name": // a tag of someone who has no username
			text.WriteByte('@')
			if who.is(channels.Sender{ID: string(p.UserID), Name: p.Text}) {
				m.Tagged = true
			} else {
				m.Mentions = append(m.Mentions, p.Text)
			}
		case "code", "pre", "link", "email":
		default:
			tagged, others := who.tags(p.Text)
			m.Tagged, m.Mentions = m.Tagged || tagged, append(m.Mentions, others...)
		}
		text.WriteString(p.Text)
	}
	m.Text = unixLines(text.String())
	if len(t) > 0 && t[0].Type != "code" && t[0].Type != "pre" {
		m.Command = who.command(m.Text)
	}
	return m
}

// richMessage is the words of a message that is made of nested blocks.
type richMessage string

func (r *richMessage) UnmarshalJSON(data []byte) error {
	var text strings.Builder
	err := richWords(json.NewDecoder(bytes.NewReader(data)), "", &text)
	*r = richMessage(strings.TrimSpace(text.String()))
	return err
}

// richWords writes out the words of the next value, which stands under key.
// Kinds of block keep being added, so it goes by the names of fields alone.
func richWords(dec *json.Decoder, key string, text *strings.Builder) error {
	token, err := dec.Token()
	if s, ok := token.(string); ok && (key == "text" || key == "title" || key == "caption") {
		text.WriteString(s)
	}
	open, ok := token.(json.Delim)
	if !ok {
		return err
	}
	for dec.More() {
		inner := key
		if open == '{' {
			name, err := dec.Token()
			if err != nil {
				return err
			}
			inner, _ = name.(string)
		}
		if err := richWords(dec, inner, text); err != nil {
			return err
		}
		if open == '[' && key != "text" && !strings.HasSuffix(text.String(), "\n") {
			text.WriteByte('\n') // between blocks, items and cells
		}
	}
	_, err = dec.Token()
	return err
}
