package ort

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"strings"
)

var errNoLibrary = errors.New("the archive does not hold the library")

// extract copies out the first regular file that is wanted.
func extract(w io.Writer, archive string, wanted func(name string) bool) error {
	if strings.HasSuffix(archive, ".tgz") {
		return extractTar(w, archive, wanted)
	}
	files, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer files.Close()
	for _, f := range files.File {
		if f.Mode().IsRegular() && wanted(f.Name) {
			r, err := f.Open()
			if err != nil {
				return err
			}
			_, err = io.Copy(w, r)
			return errors.Join(err, r.Close())
		}
	}
	return errNoLibrary
}

func extractTar(w io.Writer, archive string, wanted func(name string) bool) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	plain, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for files := tar.NewReader(plain); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return errNoLibrary
		} else if err != nil {
			return err
		}
		if header.Typeflag == tar.TypeReg && wanted(header.Name) {
			if _, err := io.Copy(w, files); err != nil {
				return err
			}
			_, err = io.Copy(io.Discard, plain) // gzip's checksum comes last
			return err
		}
	}
}
