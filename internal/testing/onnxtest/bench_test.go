//go:build onnx && linux

package onnxtest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	binding "github.com/yalue/onnxruntime_go"

	"gatebot/internal/model"
	"gatebot/internal/onnx/tokenizer"
)

// BenchmarkEncoder times three contestants on the same messages, one thread each:
//
//   - gate: a whole verdict of gate-minilm, from the rules through the tokenizer to the stack
//   - bare: ONNX Runtime alone on the same graph, with its input made beforehand
//   - sentence-transformers: encode on the published model, timed inside Python
//
// They take turns, a few messages at a time. Each iteration is a round over all
// the messages, in which a message counts with its best time; run several, as in
// -benchtime 10x. The plain figures are by the clock, and need a quiet machine.
// Those marked cpu are the process's processor time, and do not.
func BenchmarkEncoder(b *testing.B) {
	const messages, turn = 200, 10
	source := published(b, encoderID)
	g, cfg := openGate(b, tunedID)
	steps := judged(b, g, cfg, messages/2)
	resident := peakResident(b) // before the bare session adds to it

	var texts []string // as the gate gives them to the encoder
	for _, step := range steps {
		texts = append(texts, model.TunedText(sceneOf(step)))
	}
	encode := python[cost](b, "with_torch.py", "time", source)
	contestants := [...]func(i int) cost{
		timed(func(i int) {
			if verdict := g.Judge(b.Context(), steps[i].Input); verdict.Scores == nil {
				b.Fatalf("no decision: %+v", verdict)
			}
		}),
		timed(bareRuntime(b, texts)),
		func(i int) cost { return encode(texts[i]) },
	}

	var rounds [len(contestants)][messages][]cost
	order := []int{0, 1, 2}
	for b.Loop() {
		for first := 0; first < messages; first += turn {
			order[0], order[1] = order[1], order[0] // each follows PyTorch as often
			for _, c := range order {
				run := contestants[c]
				run(first) // the others have had the processor's caches
				for i := first; i < first+turn; i++ {
					rounds[c][i] = append(rounds[c][i], run(i))
				}
			}
		}
		order[0], order[1] = order[1], order[0]
	}

	for clock, suffix := range [...]string{"", "-cpu"} {
		var ms [len(contestants)]float64
		for c := range rounds {
			for _, costs := range rounds[c] {
				best := slices.MinFunc(costs, func(a, b cost) int { return cmp.Compare(a[clock], b[clock]) })
				ms[c] += 1000 * best[clock] / messages
			}
		}
		b.ReportMetric(ms[0], "gate-ms"+suffix)
		b.ReportMetric(ms[1], "bare-ms"+suffix)
		b.ReportMetric(ms[2], "sentence-transformers-ms"+suffix)
		b.ReportMetric(ms[0]/ms[1], "gate/bare"+suffix)
		b.ReportMetric(ms[2]/ms[0], "sentence-transformers/gate"+suffix)
	}
	b.ReportMetric(resident, "peak-resident-MB")
	b.ReportMetric(0, "ns/op")
}

// A cost is seconds by the clock, and seconds of processor time.
type cost [2]float64

func timed(run func(i int)) func(i int) cost {
	return func(i int) cost {
		start, used := time.Now(), cpuTime()
		run(i)
		return cost{time.Since(start).Seconds(), (cpuTime() - used).Seconds()}
	}
}

// bareRuntime returns a function that makes one call of the runtime, with its default settings.
func bareRuntime(b *testing.B, texts []string) func(i int) {
	dir, _ := downloaded(b, tunedID)
	t, err := tokenizer.Load(filepath.Join(dir, "tokenizer.json"))
	check(b, err)
	options, err := binding.NewSessionOptions()
	check(b, err)
	check(b, options.SetIntraOpNumThreads(1))
	session, err := binding.NewDynamicAdvancedSession(filepath.Join(dir, "model.onnx"), []string{"input_ids"}, []string{"embedding"}, options)
	check(b, err)
	output, err := binding.NewEmptyTensor[float32](binding.NewShape(1, 4+384))
	check(b, err)
	var inputs []binding.Value
	for _, text := range texts {
		ids := t.Encode(text)
		ids = t.Frame(ids[:min(len(ids), 46)]).IDs // as many tokens as the gate reads
		input, err := binding.NewTensor(binding.NewShape(1, int64(len(ids))), ids)
		check(b, err)
		inputs = append(inputs, input)
	}
	outputs := []binding.Value{output}
	return func(i int) {
		if err := session.Run(inputs[i:i+1], outputs); err != nil {
			b.Fatal(err)
		}
	}
}

// peakResident returns the most megabytes that this process has held in memory.
func peakResident(b *testing.B) float64 {
	status, err := os.ReadFile("/proc/self/status")
	check(b, err)
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, err = fmt.Sscan(line, &kibibytes)
	check(b, err)
	return kibibytes * 1024 / 1e6
}
