package shelf

import (
	"encoding/binary"
	"math"
	"time"

	"gatebot/channels"
	"gatebot/gate"
)

// A codec reads or writes the values that it is shown, so that one list of
// fields serves both ways. It reads into zero values only.
//
// It is written by hand because JSON and gob cost more than all else that is
// done with a message. Its format never outlives the process.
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
	if c.reading {
		*n, c.in = int64(binary.LittleEndian.Uint64([]byte(c.in[:8]))), c.in[8:]
	} else {
		c.out = binary.LittleEndian.AppendUint64(c.out, uint64(*n))
	}
}

// long stands in for a count that does not fit one byte, and comes before it.
const long = 0xff

// count passes a length through.
func (c *codec) count(n int) int {
	first := byte(min(n, long))
	if c.reading {
		first, c.in = c.in[0], c.in[1:]
	} else {
		c.out = append(c.out, first)
	}
	if first != long {
		return int(first)
	}
	wide := int64(n)
	c.number(&wide)
	return int(wide)
}

func (c *codec) text(fields ...*string) {
	for _, s := range fields {
		if !c.reading {
			c.count(len(*s))
			c.out = append(c.out, *s...)
		} else if c.in[0] == 0 { // most are empty, and are so already
			c.in = c.in[1:]
		} else {
			n := c.count(0)
			*s, c.in = c.in[:n], c.in[n:]
		}
	}
}

func (c *codec) flags(fields ...*bool) {
	for _, b := range fields {
		switch {
		case c.reading:
			*b, c.in = c.in[0] == 1, c.in[1:]
		case *b:
			c.out = append(c.out, 1)
		default:
			c.out = append(c.out, 0)
		}
	}
}

func (c *codec) time(t *time.Time) {
	set, utc := !t.IsZero(), t.Location() == time.UTC
	if c.flags(&set, &utc); !set {
		return
	}
	seconds := t.Unix()
	c.number(&seconds)
	if nanos := c.count(t.Nanosecond()); c.reading {
		if *t = time.Unix(seconds, int64(nanos)); utc {
			*t = t.UTC()
		}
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
	set := *p != nil
	if c.flags(&set); !set {
		return
	}
	if c.reading {
		*p = new(T)
	}
	fields(*p)
}
