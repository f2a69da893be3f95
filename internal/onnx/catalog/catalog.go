// Package catalog lists the local models, and keeps their files and ONNX Runtime on disk.
package catalog

import (
	_ "embed" // the tuning
	"fmt"
	"slices"
	"strings"
	"time"

	"gatebot/internal/onnx/download"
)

// A Kind says what a model can answer.
type Kind string

// The kinds of model.
const (
	// Encoder answers only the questions that a model was trained on its output for:
	// the gate's and, for gate-minilm, which agent's subject fits.
	Encoder Kind = "encoder"
	// ZeroShot answers any question.
	ZeroShot Kind = "zero-shot"
)

// An Entry is a model that can be downloaded.
type Entry struct {
	ID          string
	Kind        Kind
	Recommended bool
	Languages   string
	License     string
	// Timeout is the decision.timeout that the gate needs, if the default is too short.
	Timeout time.Duration

	Repo, Revision string
	// Published are the files kept as they come from Repo.
	Published []download.File
	// Conversion is set for a model whose graph is made here.
	Conversion *Conversion
}

// A Conversion makes an int8 graph from a publisher's weights, which are then deleted.
type Conversion struct {
	From           download.File
	Graph, Weights download.File
	// Tuning, if any, is merged into the weights. Subjects is the second graph that it gives.
	Tuning   []byte
	Subjects download.File
}

// files are what the conversion writes.
func (c *Conversion) files() []download.File {
	if c.Tuning != nil {
		return []download.File{c.Weights, c.Subjects, c.Graph}
	}
	return []download.File{c.Weights, c.Graph}
}

// gateTuning is written by internal/model/training.
//
//go:embed gate-minilm.safetensors.gz
var gateTuning []byte

// The files of the encoder that two of the models are made from.
const miniLMRepo, miniLMRevision = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"

var (
	miniLMFiles = []download.File{
		{Name: "config.json", Size: 645, SHA256: "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"},
		{Name: "tokenizer.json", Size: 9081518, SHA256: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"},
	}
	miniLMWeights = download.File{Name: "model.safetensors", Size: 470641600, SHA256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"}
)

// Entries is the catalogue.
var Entries = []Entry{
	{
		ID: "gate-minilm", Kind: Encoder, Recommended: true, License: "Apache-2.0",
		Languages: "English, Russian and 7 more",
		Repo:      miniLMRepo, Revision: miniLMRevision, Published: miniLMFiles,
		Conversion: &Conversion{
			From: miniLMWeights, Tuning: gateTuning,
			Graph:    download.File{Name: "model.onnx", Size: 17616, SHA256: "0758a61e28dabeb3a932e5e42d92be72c9e3d92938ccbe80740eb8ebd054595f"},
			Subjects: download.File{Name: "subjects.onnx", Size: 23337, SHA256: "5241461b40a0bf84435911126d4b4e2798c7ae3fe387b1683bf2b8c9d8c686a8"},
			Weights:  download.File{Name: "model.weights", Size: 130480832, SHA256: "9335c7ecbcbadda1ed3b4433a331b0369a1bfeab65c7830d8858fda975d6c766"},
		},
	},
	{
		ID: "multilingual-minilm", Kind: Encoder, Languages: "English, Russian", License: "Apache-2.0",
		Repo: miniLMRepo, Revision: miniLMRevision, Published: miniLMFiles,
		Conversion: &Conversion{
			From:    miniLMWeights,
			Graph:   download.File{Name: "model.onnx", Size: 23264, SHA256: "83f1775a5a292b5cc32330b97d7354cc4e475a2eb07274c116ad412a89ae1c7f"},
			Weights: download.File{Name: "model.weights", Size: 119443072, SHA256: "5bd4efa8239763141f17691aa61b2c426bf5bc656dcdd216120ab3a63ff09159"},
		},
	},
	{
		ID: "mdeberta-v3-nli", Kind: ZeroShot, Languages: "English, Russian and 25 more", License: "MIT", Timeout: 10 * time.Second,
		Repo: "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7", Revision: "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
		Published: []download.File{
			{Name: "config.json", Size: 1093, SHA256: "bc7b85f164a17c1b007d87fb99d3676f4a4d2e6511d2288dd3f5334dc0f34e6b"},
			{Name: "tokenizer.json", Size: 16316151, SHA256: "e23095eb61ba944c7be3a5d3e8ec19e37ce7ced0daa03550bde03e83c21b3f8a"},
		},
		Conversion: &Conversion{
			From:    download.File{Name: "model.safetensors", Size: 557652046, SHA256: "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541"},
			Graph:   download.File{Name: "model.onnx", Size: 56018, SHA256: "f9f0dc3229d753eff126f38cf5f2c335abf754ddc7d373df91fb7d2c0101da4b"},
			Weights: download.File{Name: "model.weights", Size: 294810380, SHA256: "4c95b974b2a3fe4548a8a6d777c3b3a42415cd0b22815a9b695b433a2e3b617b"},
		},
	},
	{
		ID: "gliclass-edge-v3.0", Kind: ZeroShot, Languages: "English", License: "Apache-2.0",
		Repo: "cnmoro/gliclass-edge-v3.0-onnx", Revision: "1167c26c90183f20165120292dc5c7684af406ae",
		Published: []download.File{
			{Name: "tokenizer.json", Size: 3583864, SHA256: "b6e09abceac75851eae141e7d51224a9da835c0c03684282fe2d5c42c745754f"},
			{Name: "model.onnx", Size: 131130181, SHA256: "5289497ae11bb612806e56eefa168c6338e3e5d9f548e8012f1e10560e19fa8f"},
		},
	},
}

// Find returns the entry with an id, which may be written as in a config: "onnx/<id>".
func Find(id string) (Entry, error) {
	var ids []string
	for _, e := range Entries {
		if strings.EqualFold(e.ID, strings.TrimPrefix(id, "onnx/")) {
			return e, nil
		}
		ids = append(ids, e.ID)
	}
	return Entry{}, fmt.Errorf("there is no local model %q; use %s, or a folder's path that starts with ./ or /", id, strings.Join(ids, ", "))
}

// Files are what a downloaded model consists of.
func (e Entry) Files() []download.File {
	if c := e.Conversion; c != nil {
		return slices.Concat(e.Published, c.files())
	}
	return e.Published
}

// Sizes returns the bytes that are downloaded, and those that stay on disk.
func (e Entry) Sizes() (fetched, kept int64) {
	for _, f := range e.Published {
		fetched += f.Size
	}
	for _, f := range e.Files() {
		kept += f.Size
	}
	if c := e.Conversion; c != nil {
		fetched += c.From.Size
	}
	return fetched, kept
}
