package e2e_test

import (
	"testing"

	"golang.org/x/sys/unix"
)

// A limit on file size refuses writes as a full disk does, and needs no root.
func TestAFullDisk(t *testing.T) {
	everywhere(t, func(w *world) {
		w.start(w.stubModel())
		w.flush()
		limit := func(bytes uint64) {
			if err := unix.Prlimit(w.gatebot.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil); err != nil {
				w.Fatal(err)
			}
		}
		limit(1)
		w.outlastStore(func() { limit(unix.RLIM_INFINITY) })
	})
}
