package transcript

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

func newCSV(r io.Reader, separator rune) *csv.Reader {
	c := csv.NewReader(r)
	c.Comma, c.FieldsPerRecord, c.TrimLeadingSpace = separator, -1, separator != '\t'
	return c
}

// A csvReader reads CSV rows. It lets a quote stand inside a bare cell, as people
// type it, but not a quote left open, which would swallow the rows below.
type csvReader struct {
	src    io.Reader
	csv    *csv.Reader
	header header
	// raw is what has been read from src since the current row began.
	raw bytes.Buffer
}

func newCSVReader(r io.Reader, h header) *csvReader {
	c := &csvReader{src: r, header: h}
	c.csv = newCSV(c, h.separator)
	return c
}

// Read feeds c.csv, and keeps a copy for readLeniently.
func (c *csvReader) Read(p []byte) (int, error) {
	if c.raw.Len() > maxRecord {
		return 0, errTooLong
	}
	n, err := c.src.Read(p)
	c.raw.Write(p[:n])
	return n, err
}

var errOpenQuote = errors.New(`a cell that opens with a double quote does not end with one; close it, and write "" for a quote inside`)

func (c *csvReader) next() (cells []string, line int, err error) {
	start := c.csv.InputOffset()
	cells, err = c.csv.Read()
	raw := c.raw.Next(int(c.csv.InputOffset() - start))
	if bad, ok := errors.AsType[*csv.ParseError](err); ok {
		line = c.header.line - 1 + bad.StartLine
		if !errors.Is(err, csv.ErrBareQuote) {
			return nil, line, errOpenQuote
		}
		cells, err = c.readLeniently(raw)
		return cells, line, err
	}
	if len(cells) > 0 {
		line, _ = c.csv.FieldPos(0)
	}
	return cells, c.header.line - 1 + line, err
}

var errStrayQuote = errors.New(`a quote stands inside one cell, and another cell's quotes are still open at the end of the line; put double quotes around both cells, and write "" for a quote inside`)

// readLeniently reads a row that has a quote inside a bare cell. raw stops with
// that line, so a second one shows whether the row does too.
func (c *csvReader) readLeniently(raw []byte) ([]string, error) {
	lenient := newCSV(io.MultiReader(bytes.NewReader(raw), strings.NewReader("\nnext")), c.header.separator)
	lenient.LazyQuotes = true
	rows, err := lenient.ReadAll()
	if err != nil || len(rows) != 2 {
		return nil, errStrayQuote
	}
	return rows[0], nil
}
