package recent

import (
	"fmt"
	"testing"
)

func TestAMapKeepsItsLatestEntriesAndForgetsTheRest(t *testing.T) {
	const size = 3
	m := New[int](size)
	for i := range 20 {
		if !m.Put(fmt.Sprint(i), i) {
			t.Errorf("%d was not new", i)
		}
		for want := max(0, i-size+1); want <= i; want++ {
			if got, ok := m.Get(fmt.Sprint(want)); got != want || !ok {
				t.Errorf("after %d, Get(%d) = %d, %v", i, want, got, ok)
			}
		}
		if all := m.All(); len(all) > 2*size {
			t.Errorf("after %d it holds %v", i, all)
		}
	}
	if m.Put("19", 0) {
		t.Error("a repeat was new")
	}
}
