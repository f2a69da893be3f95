package shelf

import (
	"encoding/binary"
	"math"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

// A codec reads or writes the values that it is shown, so that one list of
// fields serves both ways. It is written by hand because JSON and gob cost more
// than all else that is done with a message. Its format never outlives the process.
type codec struct {
	reading bool
	in      string
	out     []byte
}

func (c *codec) entry(e *gate.Entry) {
	c.number(&e.Seq)
	c.message(&e.Message)
	c.time(&e.Arrived)
	c.verdict(&e.Verdict)
}

func (c *codec) message(m *channels.Message) {
	c.text(&m.Chat.Platform, &m.Chat.Guild, &m.Chat.ID, &m.Chat.Topic, &m.Chat.Title, &m.ID, &m.Text, &m.Transcript, &m.Album)
	c.flags(&m.Chat.Private, &m.Tagged, &m.Forwarded)
	c.time(&m.Time)
	c.time(&m.Edited)
	c.sender(&m.Sender)
	list(c, &m.Media, c.media)
	list(c, &m.Mentions, func(name *string) { c.text(name) })
	optional(c, &m.ReplyTo, func(q *channels.Quote) {
		c.text(&q.ID, &q.Text)
		c.sender(&q.Sender)
		list(c, &q.Media, c.media)
	})
	optional(c, &m.Command, func(command *channels.Command) {
		c.text(&command.Name, &command.Args)
		c.flags(&command.Foreign)
	})
}

func (c *codec) sender(s *channels.Sender) { c.text(&s.ID, &s.Name, &s.Handle, (*string)(&s.Role)) }

func (c *codec) media(m *channels.Media) {
	c.text((*string)(&m.Kind), &m.Ref, &m.Name, &m.MIME)
	c.number(&m.Size)
}

func (c *codec) verdict(v *gate.Verdict) {
	c.text((*string)(&v.Action), (*string)(&v.Reason), &v.Agent, (*string)(&v.Cause), &v.Detail, &v.Rubric)
	c.flags(&v.Joined)
	optional(c, &v.Shadow, c.verdict)
	optional(c, &v.Scores, func(s *gate.Scores) {
		c.text(&s.Model)
		for _, p := range []*float64{&s.Reply, &s.QuickFact, &s.AgentTeam, &s.NotForBot} {
			bits := int64(math.Float64bits(*p))
			if c.number(&bits); c.reading {
				*p = math.Float64frombits(uint64(bits))
			}
		}
	})
}

func (c *codec) number(n *int64) {
	if !c.reading {
		c.out = binary.AppendVarint(c.out, *n)
		return
	}
	var size int
	*n, size = binary.Varint([]byte(c.in[:min(len(c.in), binary.MaxVarintLen64)]))
	c.in = c.in[size:]
}

// count passes a length or a flag through.
func (c *codec) count(n int) int {
	// Nearly all take one byte, which holds twice their value.
	if c.reading && c.in[0] < 0x80 {
		n, c.in = int(c.in[0]/2), c.in[1:]
		return n
	} else if !c.reading && n < 0x40 {
		c.out = append(c.out, byte(2*n))
		return n
	}
	wide := int64(n)
	c.number(&wide)
	return int(wide)
}

func (c *codec) text(fields ...*string) {
	for _, s := range fields {
		if n := c.count(len(*s)); c.reading {
			*s, c.in = c.in[:n], c.in[n:]
		} else {
			c.out = append(c.out, *s...)
		}
	}
}

func (c *codec) flag(set bool) bool {
	if set {
		return c.count(1) == 1
	}
	return c.count(0) == 1
}

func (c *codec) flags(fields ...*bool) {
	for _, b := range fields {
		if set := c.flag(*b); c.reading {
			*b = set
		}
	}
}

func (c *codec) time(t *time.Time) {
	seconds := t.Unix()
	c.number(&seconds)
	nanos, utc := c.count(t.Nanosecond()), c.flag(t.Location() == time.UTC)
	if !c.reading {
		return
	}
	if *t = time.Unix(seconds, int64(nanos)); utc {
		*t = t.UTC()
	}
}

func list[S ~[]T, T any](c *codec, items *S, each func(*T)) {
	if n := c.count(len(*items)); c.reading && n > 0 {
		*items = make(S, min(n, len(c.in)))
	}
	for i := range *items {
		each(&(*items)[i])
	}
}

func optional[T any](c *codec, p **T, fields func(*T)) {
	if !c.flag(*p != nil) {
		return
	}
	if c.reading {
		*p = new(T)
	}
	fields(*p)
}
