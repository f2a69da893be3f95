package download

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// partSuffix ends the name of a file that is still being written.
const partSuffix = ".part"

// ErrMismatch says that a file is not the one expected.
var ErrMismatch = errors.New("does not match its SHA-256")

// A File is known by its content. With no SHA256, any content will do.
type File struct {
	Name   string
	Size   int64
	SHA256 string
}

// Path is where the file belongs in dir.
func (f File) Path(dir string) string { return filepath.Join(dir, filepath.FromSlash(f.Name)) }

// Check reads the file at path, and returns ErrMismatch unless it is f.
func (f File) Check(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return err
	}
	if f.SHA256 != "" && hex.EncodeToString(sum.Sum(nil)) != f.SHA256 {
		return fmt.Errorf("%s %w", f.Name, ErrMismatch)
	}
	return nil
}

// commit closes part and, if it is f, moves it into its place in dir. If it is
// not, it is removed.
func (f File) commit(part *os.File, dir string) error {
	if err := errors.Join(part.Sync(), part.Close()); err != nil {
		return err
	}
	if err := f.Check(part.Name()); errors.Is(err, ErrMismatch) {
		return errors.Join(fmt.Errorf("%w, and was discarded", err), os.Remove(part.Name()))
	} else if err != nil {
		return err
	}
	return os.Rename(part.Name(), f.Path(dir))
}

// Write makes f in dir from what fill writes, or else leaves dir as it was.
func (f File) Write(dir string, fill func(io.Writer) error) error {
	part, err := os.Create(f.Path(dir) + partSuffix)
	if err != nil {
		return err
	}
	if err := fill(part); err != nil {
		return errors.Join(err, part.Close(), os.Remove(part.Name()))
	}
	return f.commit(part, dir)
}
