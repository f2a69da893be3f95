package shelf

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gatebot/channels"
	"gatebot/gate"
)

// fill gives every field a value of its own, so that one added later and not packed fails the test.
func fill(v reflect.Value, depth int, n *int) {
	*n++
	switch v.Kind() {
	case reflect.String:
		v.SetString(fmt.Sprint("текст ", *n))
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int64:
		v.SetInt(int64(*n))
	case reflect.Float64:
		v.SetFloat(1 / float64(*n))
	case reflect.Pointer:
		if depth < 3 {
			v.Set(reflect.New(v.Type().Elem()))
			fill(v.Elem(), depth+1, n)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), depth, n)
		fill(v.Index(1), depth, n)
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(time.Unix(int64(*n), int64(*n))))
			return
		}
		for _, field := range v.Fields() {
			fill(field, depth, n)
		}
	default:
		panic("teach fill and the codec " + v.Type().String())
	}
}

func TestAHistoryComesBackWhole(t *testing.T) {
	dir := t.TempDir()
	s := New(dir)
	var full gate.History
	fill(reflect.ValueOf(&full).Elem(), 0, new(int))
	histories := []gate.History{full, nil, {{}}}
	for range 2 { // the second time in reused places
		var tickets []*Ticket
		for _, h := range histories {
			tickets = append(tickets, s.Put(h))
		}
		for i, want := range histories {
			if got, ok := s.Take(tickets[i]); !ok || !cmp.Equal(want, got) {
				t.Errorf("%v (-want +got):\n%s", ok, cmp.Diff(want, got))
			}
		}
	}
	s.Close()
	if left, _ := os.ReadDir(dir); len(left) > 0 || s.end != 3*slotSize {
		t.Errorf("it took %d bytes, and left %v", s.end, left)
	}
}

func TestAShelfSaysWhenItHasNoHistory(t *testing.T) {
	s := New(t.TempDir())
	defer s.Close()
	before := s.Put(gate.History{{Seq: 1}})
	s.Clear()
	s.Put(gate.History{{Seq: 2}})
	if h, ok := s.Take(before); ok {
		t.Errorf("got %v after Clear", h)
	}
	if s.Put(gate.History{{Message: channels.Message{Text: strings.Repeat("a", slotSize)}}}) != nil {
		t.Error("it took a history that does not fit")
	}
	if New("no such folder").Put(nil) != nil {
		t.Error("it took a history without a file")
	}
}
