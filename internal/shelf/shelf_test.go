package shelf

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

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
	for range 2 { // the second time in reused slots
		places := make([]Place, len(histories))
		for i, h := range histories {
			s.Put(&places[i], h)
		}
		for i, want := range histories {
			if got, ok := s.Take(&places[i]); !ok || !cmp.Equal(want, got, cmpopts.EquateEmpty()) {
				t.Errorf("%v (-want +got):\n%s", ok, cmp.Diff(want, got))
			}
		}
	}
	s.Close()
	if left, _ := os.ReadDir(dir); len(left) > 0 || s.end != 3*slotSize {
		t.Errorf("it took %d bytes, and left %v", s.end, left)
	}
}

// Entries are reused, and their bytes too, so nothing of one history may show in another.
func TestHistoriesGrowAsTheyWouldInMemory(t *testing.T) {
	s := New(t.TempDir())
	defer s.Close()
	rapid.Check(t, func(t *rapid.T) {
		var places [3]Place
		var want [3]gate.History
		for i := range places {
			s.Put(&places[i], nil)
			defer s.Discard(&places[i])
		}
		for seq := range rapid.Int64Range(1, 300).Draw(t, "messages") {
			e := &gate.Entry{Seq: seq, Message: channels.Message{ID: fmt.Sprint(seq), Text: fmt.Sprint("text ", seq)}}
			switch rapid.IntRange(0, 3).Draw(t, "kind") {
			case 0:
				fill(reflect.ValueOf(e).Elem(), 0, new(int(seq)))
				e.Message.Edited = time.Time{}
			case 1:
				e.Message.ID, e.Message.Edited = fmt.Sprint(seq-3), time.Unix(seq, 0)
			}
			i := rapid.IntRange(0, len(places)-1).Draw(t, "chat")
			if rapid.Bool().Draw(t, "unread") && s.Add(&places[i], e) {
				want[i] = want[i].Add(e)
				continue
			}
			got, ok := s.Take(&places[i])
			if !ok || len(got)+len(want[i]) > 0 && !reflect.DeepEqual(got, want[i]) {
				t.Fatalf("%v (-want +got):\n%s", ok, cmp.Diff(want[i], got))
			}
			s.Put(&places[i], got.Add(e))
			want[i] = want[i].Add(e)
		}
	})
}

func TestAShelfSaysWhenItHasNoHistory(t *testing.T) {
	s := New(t.TempDir())
	defer s.Close()
	var cleared, small, large, homeless Place
	s.Put(&cleared, gate.History{{Seq: 1}})
	s.Clear()
	s.Put(&small, gate.History{{Seq: 2}})
	if s.Add(&cleared, &gate.Entry{}) {
		t.Error("it added to a history after Clear")
	}
	if h, ok := s.Take(&cleared); ok {
		t.Errorf("got %v after Clear", h)
	}
	huge := &gate.Entry{Message: channels.Message{Text: strings.Repeat("a", slotSize)}}
	if s.Put(&large, gate.History{huge}); large.Holds() || s.Add(&small, huge) {
		t.Error("it took a history that does not fit")
	}
	if New("no such folder").Put(&homeless, nil); homeless.Holds() {
		t.Error("it took a history without a file")
	}
}
