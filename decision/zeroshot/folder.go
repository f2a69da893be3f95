package zeroshot

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gatebot/internal/onnx/tokenizer"
)

// A folder is a model's files, read as far as is possible without the runtime.
type folder struct {
	name, graph string
	layout      layout
}

// modelConfig is what matters in config.json.
type modelConfig struct {
	Labels      map[string]string `json:"id2label"`
	PromptFirst bool              `json:"prompt_first"`
}

func readFolder(dir string) (folder, error) {
	graph, err := locate(dir, "model.onnx")
	if err != nil {
		return folder{}, err
	}
	path, err := locate(dir, "tokenizer.json")
	if err != nil {
		return folder{}, err
	}
	t, err := tokenizer.Load(path)
	if err != nil {
		return folder{}, err
	}
	cfg := modelConfig{PromptFirst: true} // as in GLiClass 3, whose exports may lack the file
	if path, err := locate(dir, "config.json"); err == nil {
		data, err := os.ReadFile(path)
		if err != nil {
			return folder{}, err
		}
		if err := json.Unmarshal(data, &cfg); err != nil {
			return folder{}, fmt.Errorf("%s: %w", path, err)
		}
	}
	layout := chooseLayout(t, cfg)
	if layout == nil {
		return folder{}, fmt.Errorf("%s is neither a GLiClass model (its tokenizer lacks %s) nor an NLI one (no config.json has the label entailment)", dir, labelMarker)
	}
	return folder{filepath.Base(dir), graph, layout}, nil
}

func chooseLayout(t *tokenizer.Tokenizer, cfg modelConfig) layout {
	r := reader{Tokenizer: t}
	for _, marker := range []string{labelMarker, sepMarker, exampleMarker} {
		if id, ok := t.Added(marker); ok {
			r.markers = append(r.markers, id)
		}
	}
	if _, ok := t.Added(labelMarker); ok {
		return gliclass{r, cfg.PromptFirst}
	}
	for id, label := range cfg.Labels {
		if column, err := strconv.Atoi(id); err == nil && column >= 0 && strings.EqualFold(label, "entailment") {
			return nli{r, column}
		}
	}
	return nil
}

func locate(dir, name string) (string, error) {
	for _, path := range []string{filepath.Join(dir, name), filepath.Join(dir, "onnx", name)} {
		if _, err := os.Stat(path); err == nil {
			return path, nil
		} else if !os.IsNotExist(err) {
			return "", err
		}
	}
	return "", fmt.Errorf("%s has no %s", dir, name)
}
