package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/metrics"
	"strings"
	"testing"

	"gatebot/internal/offline/transcript"
)

// BenchmarkReplayMemory replays a small and a large Telegram export, and reports
// the most memory that each had in use. Run it with -benchtime 1x.
func BenchmarkReplayMemory(b *testing.B) {
	var texts []string
	for rec, err := range transcript.ReadFile(exampleChat, transcript.Assistant{}) {
		if err != nil {
			b.Fatal(err)
		}
		text, _ := json.Marshal(rec.Message.Text)
		texts = append(texts, string(text))
	}
	for _, megabytes := range []int{25, 500} {
		b.Run(fmt.Sprintf("%dMB", megabytes), func(b *testing.B) {
			d, watch := newDesk(b, ""), &heapWatch{}
			runtime.GC()
			b.SetBytes(int64(megabytes) << 20)
			for b.Loop() {
				r, w := io.Pipe()
				go func() { w.CloseWithError(writeExport(w, texts, megabytes<<20)) }()
				if code := execute(b.Context(), d.args("replay", "-", "--json"), r, watch, os.Stderr); code != 0 {
					b.Fatalf("replay exited with %d", code)
				}
			}
			b.ReportMetric(float64(watch.peak)/(1<<20), "peak-live-MB")
			b.ReportMetric(float64(watch.lines)/float64(b.N), "verdicts")
		})
	}
}

// writeExport writes one busy group, laid out as Telegram Desktop does.
func writeExport(to io.Writer, texts []string, size int) error {
	const message = `  {
   "id": %d,
   "type": "message",
   "date": "2026-03-02T12:00:00",
   "date_unixtime": "%d",
   "from": "Member %d",
   "from_id": "user%[3]d",
   "reply_to_message_id": %d,
   "text": %s,
   "text_entities": [
    {
     "type": "plain",
     "text": %[5]s
    }
   ]
  },
`
	w := bufio.NewWriter(to)
	fmt.Fprint(w, "{\n \"name\": \"Busy\",\n \"type\": \"private_supergroup\",\n \"id\": 1,\n \"messages\": [\n")
	for id := 1; size > 0; id++ {
		n, err := fmt.Fprintf(w, message, id, 1772442000+20*id, id%97, id-id%7-1, texts[id%len(texts)])
		if err != nil {
			return err
		}
		size -= n
	}
	fmt.Fprint(w, "  {\"id\": 0, \"type\": \"unsupported\"}\n ]\n}\n")
	return w.Flush()
}

// A heapWatch takes the output, and notes the live heap at each write.
type heapWatch struct {
	peak  uint64
	lines int
}

func (h *heapWatch) Write(p []byte) (int, error) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	h.peak = max(h.peak, live[0].Value.Uint64())
	h.lines += strings.Count(string(p), "\n")
	return len(p), nil
}
