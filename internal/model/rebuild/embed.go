package main

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"io/fs"
	"log"
	"os"

	"gatebot/internal/onnx/encoder"
	"gatebot/internal/onnx/ort"
)

// embed gives every item its vector.
func embed(ctx context.Context, items []item) error {
	if _, err := ort.Load(*library); err != nil {
		return err
	}
	e, err := encoder.Open(*folder, 1)
	if err != nil {
		return err
	}
	defer e.Close()
	vectors, err := readCache()
	if err != nil {
		return err
	}
	cached := len(vectors)
	for i := range items {
		gist := items[i].Scene.Gist()
		if vectors[gist] == nil {
			if vectors[gist], err = e.Embed(ctx, gist); err != nil {
				return err
			}
			if n := len(vectors) - cached; n%5000 == 0 {
				log.Printf("embedded %d messages", n)
			}
		}
		items[i].Vector = vectors[gist]
	}
	if *cache == "" || len(vectors) == cached {
		return nil
	}
	var file bytes.Buffer
	if err := gob.NewEncoder(&file).Encode(vectors); err != nil {
		return err
	}
	return os.WriteFile(*cache, file.Bytes(), 0o644)
}

func readCache() (map[string][]float32, error) {
	vectors := map[string][]float32{}
	file, err := os.ReadFile(*cache)
	if errors.Is(err, fs.ErrNotExist) {
		return vectors, nil
	}
	if err != nil {
		return nil, err
	}
	return vectors, gob.NewDecoder(bytes.NewReader(file)).Decode(&vectors)
}
