//go:build cgo && linux

package ort

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// oldRuntime builds a library that has no API new enough. As it loads, it writes
// down the telemetry switch that it sees.
func oldRuntime(t *testing.T) (library, witness string) {
	dir := t.TempDir()
	library, witness = filepath.Join(dir, libraryName), filepath.Join(dir, "seen")
	cc := exec.Command("cc", "-shared", "-fPIC", "-x", "c", "-o", library, "-")
	cc.Stdin = strings.NewReader(`
		#include <stdio.h>
		#include <stdlib.h>
		__attribute__((constructor)) static void loaded(void) {
			FILE *f = fopen("` + witness + `", "w");
			fputs(getenv("ORT_DISABLE_TELEMETRY"), f);
			fclose(f);
		}
		static void *api(unsigned version) { return 0; }
		static const char *version(void) { return "1.20.0"; }
		static struct { void *api, *version; } base = {api, version};
		void *OrtGetApiBase(void) { return &base; }
	`)
	if output, err := cc.CombinedOutput(); errors.Is(err, exec.ErrNotFound) {
		t.Skip(err)
	} else if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return library, witness
}

func TestTelemetryIsOffBeforeTheLibraryRunsAnyCode(t *testing.T) {
	t.Setenv("ORT_DISABLE_TELEMETRY", "0")
	library, witness := oldRuntime(t)
	_, _ = Load(library)
	if seen, err := os.ReadFile(witness); string(seen) != "1" {
		t.Errorf("the library saw %q (%v)", seen, err)
	}
}

func TestUnusableLibraries(t *testing.T) {
	old, _ := oldRuntime(t)
	data, err := os.ReadFile(old)
	check(t, err)
	check(t, os.WriteFile(old+".half", data[:len(data)/2], 0o600))
	check(t, os.WriteFile(old+".text", []byte(strings.Repeat("<html>", 100)), 0o600))
	for library, want := range map[string]string{
		old: "older than version 1.24", old + ".half": "cut short", old + ".text": ".text", old + ".absent": ".absent",
	} {
		if _, err := Load(library); !errors.Is(err, errUnusable) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
