package daemon

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// headroom is the garbage that a small heap may gather between collections.
const headroom = 22 << 20

// paceCollector lets a small heap triple before it is collected, where Go lets
// it double. In a flood that saves a tenth of the processor time. A large heap
// keeps Go's pace, and so does any if the owner has set GOGC.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	const usual, most = 100, 200
	defer debug.SetGCPercent(usual)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for current := usual; ; {
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return
		}
		metrics.Read(live)
		percent := int(min(most, max(usual, 100*headroom/(live[0].Value.Uint64()+1))))
		if percent != current {
			debug.SetGCPercent(percent)
			current = percent
		}
	}
}
