package pipeline

// growStack gives a new goroutine the stack that a message needs, in one step
// and while there is nothing on it to move. Growing it bit by bit, deep in the
// calls, took a twentieth of the daemon's processor time.
//
//go:noinline
func growStack() {
	var frame [12 << 10]byte
	keep(frame[:])
}

//go:noinline
func keep([]byte) {}
