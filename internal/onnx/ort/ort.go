// Package ort finds, installs and runs ONNX Runtime. Without cgo it still
// builds, and Open says why nothing can run.
package ort

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

var (
	errMissing  = errors.New("ONNX Runtime is not installed")
	errUnusable = errors.New("ONNX Runtime cannot be used")
)

// ErrNoCgo is the error of a build that cannot call C.
var ErrNoCgo = errors.New("this gatebot was built without cgo and cannot run ONNX models; " +
	"use the model builtin, or rebuild with `CGO_ENABLED=1 go build ./cmd/gatebot`")

// libraryName is what the shared library is called on this system.
var libraryName = cmp.Or(map[string]string{
	"darwin":  "libonnxruntime.dylib",
	"windows": "onnxruntime.dll",
}[runtime.GOOS], "libonnxruntime.so")

// systemFolders are where package managers put the library.
var systemFolders = []string{"/usr/local/lib", "/opt/homebrew/lib", "/usr/lib", "/usr/lib64", "/usr/lib/*-linux-gnu"}

// Find returns the library that Install put in dir, or else the system's.
func Find(dir string) (string, error) {
	if own := filepath.Join(dir, libraryName); isFile(own) {
		return own, nil
	}
	for _, folder := range systemFolders {
		matches, _ := filepath.Glob(filepath.Join(folder, libraryName+"*"))
		if i := slices.IndexFunc(matches, isFile); i >= 0 {
			return matches[i], nil
		}
	}
	return "", errMissing
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
