package convert

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
)

// A checkpoint reads tensors from a safetensors file, a few rows at a time.
type checkpoint struct {
	file    io.ReaderAt
	start   int64 // of the data
	tensors map[string]tensorInfo
}

type tensorInfo struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

func readCheckpoint(file io.ReaderAt) (*checkpoint, error) {
	var size [8]byte
	if _, err := file.ReadAt(size[:], 0); err != nil {
		return nil, errors.New("not a safetensors file")
	}
	c := &checkpoint{file: file, start: 8 + int64(binary.LittleEndian.Uint32(size[:]))}
	if err := json.NewDecoder(io.NewSectionReader(file, 8, c.start-8)).Decode(&c.tensors); err != nil {
		return nil, fmt.Errorf("not a safetensors file: %w", err)
	}
	return c, nil
}

// read returns count values of a tensor, from the first-th.
func (c *checkpoint) read(name string, first, count int) ([]float32, error) {
	info := c.tensors[name]
	width := map[string]int{"F32": 4, "F16": 2, "I8": 1}[info.Type]
	if width == 0 {
		return nil, fmt.Errorf("the tensor %s is %s, not F32, F16 or I8", name, info.Type)
	}
	raw := make([]byte, count*width)
	if _, err := c.file.ReadAt(raw, c.start+info.Offsets[0]+int64(first*width)); err != nil {
		return nil, fmt.Errorf("reading the tensor %s: %w", name, err)
	}
	values := make([]float32, count)
	for i := range values {
		switch width {
		case 4:
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		case 2:
			values[i] = fromHalf(binary.LittleEndian.Uint16(raw[2*i:]))
		case 1:
			values[i] = float32(int8(raw[i]))
		}
	}
	return values, nil
}

// fromHalf widens a finite half-precision number. Moved into place, its bits are
// the same number over 2^112, subnormals included.
func fromHalf(h uint16) float32 {
	return math.Float32frombits(uint32(h&0x8000)<<16|uint32(h&0x7FFF)<<13) * 0x1p112
}
