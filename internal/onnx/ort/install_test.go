//go:build unix

package ort

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fakeOrigins stands in for pip and the release page, and leaves npm uninstalled.
func fakeOrigins(t *testing.T, release []byte) {
	var wheel bytes.Buffer
	files := zip.NewWriter(&wheel)
	for _, name := range []string{"libonnxruntime_providers_shared.so", libraryName + ".1.2.3"} {
		w, err := files.Create("onnxruntime/capi/" + name)
		check(t, err)
		fmt.Fprint(w, "pip's ", name)
	}
	check(t, files.Close())
	bin := t.TempDir()
	check(t, os.WriteFile(filepath.Join(bin, "wheel"), wheel.Bytes(), 0o600))
	script := "#!/bin/sh\n/bin/cp '" + bin + "/wheel' onnxruntime-" + Version + "-cp312-cp312-test.whl\n"
	check(t, os.WriteFile(filepath.Join(bin, "pip"), []byte(script), 0o700))
	t.Setenv("PATH", bin)

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if release == nil || r.URL.Path != "/onnxruntime-test.tgz" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write(release)
	}))
	oldURL, oldBuilds := releaseURL, builds
	t.Cleanup(func() {
		releaseURL, builds = oldURL, oldBuilds
		server.Close()
	})
	releaseURL = server.URL
	builds = map[string]build{platform: {"test", fmt.Sprintf("%x", sha256.Sum256(wheel.Bytes())), "test", "test.tgz"}}
}

// releaseArchive has a link to the library before the library, as the real one has.
func releaseArchive(t *testing.T) []byte {
	const library = "the release's"
	var archive bytes.Buffer
	packed := gzip.NewWriter(&archive)
	files := tar.NewWriter(packed)
	check(t, files.WriteHeader(&tar.Header{Name: "onnxruntime/lib/" + libraryName, Typeflag: tar.TypeSymlink, Linkname: libraryName + ".1"}))
	check(t, files.WriteHeader(&tar.Header{Name: "onnxruntime/lib/" + libraryName + ".1", Size: int64(len(library))}))
	fmt.Fprint(files, library)
	check(t, files.Close())
	check(t, packed.Close())
	return archive.Bytes()
}

func install(t *testing.T, origins ...string) (library string, err error) {
	dir := t.TempDir()
	path, err := Install(t.Context(), dir, origins, func(string, int64, int64) {})
	left, _ := os.ReadDir(dir)
	if err != nil {
		if len(left) > 0 {
			t.Errorf("a failure left %v", left)
		}
		return "", err
	}
	if found, _ := Find(dir); found != path || len(left) != 1 {
		t.Errorf("installed %s, but found %s among %v", path, found, left)
	}
	data, err := os.ReadFile(path)
	return string(data), err
}

func TestInstallTakesTheFirstOriginThatWorks(t *testing.T) {
	fakeOrigins(t, releaseArchive(t))
	if got, err := install(t, Origins...); got != "pip's "+libraryName+".1.2.3" {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := install(t, "npm", "release"); got != "the release's" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestInstallSaysWhyEachOriginFailed(t *testing.T) {
	fakeOrigins(t, nil)
	builds[platform] = build{"test", "another hash", "test", "test.tgz"}
	_, err := install(t, Origins...)
	for _, want := range []string{"decision.onnx.runtime", "does not match its SHA-256", "npm: it is not installed", "404"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("no %q in: %v", want, err)
		}
	}
}

func TestInstallRefusesADamagedRelease(t *testing.T) {
	archive := releaseArchive(t)
	archive[len(archive)-6]++ // in gzip's checksum
	fakeOrigins(t, archive)
	if got, err := install(t, "release"); err == nil {
		t.Errorf("installed %q", got)
	}
}
