package main

import (
	"strings"
	"testing"
)

func TestCompletionOffersTheModels(t *testing.T) {
	d := newDesk(t, "[decision]\nmodel = 'kev/kev-4b'\nproviders.kev.url = 'http://127.0.0.1:1'")
	for _, command := range []string{"try", "eval", "decide"} {
		var out strings.Builder
		execute(t.Context(), append(d.args("__complete", command), "--model", ""), nil, &out, &out)
		d.matches(out.String(), `^builtin\nkev/kev-4b\n(onnx/.*\n)+typesafe/jev-latest\n`)
	}
}
