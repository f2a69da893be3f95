package model

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"gatebot/internal/model/scene"
)

// A model file is the magic line, the format version and the CRC-32 of the
// rest (both big-endian, four bytes), and then the weights as a gob. Owners keep
// these files, so every later release must open each version.
const (
	magic         = "gatebot model\n"
	formatVersion = 1
)

// maxFileMB is many times the size of any model that gatebot trains.
const maxFileMB = 32

var errDamaged = errors.New("the model file is damaged; make it again with gatebot train")

// Parse reads a model from the contents of its file.
func Parse(file []byte) (*Model, error) {
	rest, ok := bytes.CutPrefix(file, []byte(magic))
	if !ok {
		return nil, errors.New("not a model file from gatebot train")
	}
	if len(rest) < 8 {
		return nil, errDamaged
	}
	version, sum, body := binary.BigEndian.Uint32(rest), binary.BigEndian.Uint32(rest[4:]), rest[8:]
	if version != formatVersion {
		return nil, errTooNew("format", int(version))
	}
	var w weights
	if crc32.ChecksumIEEE(body) != sum || gob.NewDecoder(bytes.NewReader(body)).Decode(&w) != nil {
		return nil, errDamaged
	}
	if w.Features < 1 || w.Features > scene.FeatureVersion {
		return nil, errTooNew("feature", w.Features)
	}
	if !w.valid() {
		return nil, errDamaged
	}
	return &Model{weights: &w}, nil
}

func errTooNew(what string, version int) error {
	return fmt.Errorf("the model file has %s version %d, which this release does not know; upgrade gatebot, or train the model again", what, version)
}

// Open reads a model file.
func Open(path string) (*Model, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	file, err := io.ReadAll(io.LimitReader(f, maxFileMB<<20+1))
	if err != nil {
		return nil, err
	}
	if len(file) > maxFileMB<<20 {
		return nil, fmt.Errorf("%s: not a model file from gatebot train: it is over the limit of %d MB", path, maxFileMB)
	}
	m, err := Parse(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Bytes returns the contents of the model's file.
func (m *Model) Bytes() []byte {
	var body bytes.Buffer
	_ = gob.NewEncoder(&body).Encode(m.weights) // they are only numbers and strings
	file := binary.BigEndian.AppendUint32([]byte(magic), formatVersion)
	file = binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(body.Bytes()))
	return append(file, body.Bytes()...)
}

// Save writes the model's file in one step, so that a running daemon never sees
// half of it. Only the owner may read it, as it is made from their chat.
func (m *Model) Save(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".model-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(m.Bytes())
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
