package ort

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"gatebot/internal/onnx/download"
)

// Version is the one that Install fetches.
const Version = "1.31.1"

// Origins are the places that Install can fetch Microsoft's build from. Those
// whose hashes are pinned come first.
var Origins = []string{"pip", "npm", "release"}

var releaseURL = "https://github.com/microsoft/onnxruntime/releases/download/v" + Version

const npmSHA256 = "d7a3de2b1bba92614abc74af909cc0ba4f4dd5347735418794edeb58cfef2d22"

// A build is what each origin calls a platform.
type build struct {
	wheel, wheelSHA256 string
	npm                string // a folder in the package
	release            string
}

var builds = map[string]build{
	"linux/amd64": {
		"manylinux_2_28_x86_64", "1f3dea47f2f0e5117c2404cea7d21fd253ae7836a3bf167a501cdfbb2600d536",
		"linux/x64", "linux-x64-" + Version + ".tgz",
	},
	"linux/arm64": {
		"manylinux_2_28_aarch64", "0b9a492176886992e0e875f06bc0367e333f5fff11711a2d642e18b02f3009cc",
		"linux/arm64", "linux-aarch64-" + Version + ".tgz",
	},
	"darwin/arm64": {
		"macosx_14_0_arm64", "96dd2564b10ea7153ad9c207e7cd8e5917cb3ba521e0e0a62ac03486fdc8d56c",
		"darwin/arm64", "osx-arm64-" + Version + ".tgz",
	},
	"windows/amd64": {
		"win_amd64", "ae8a9a351efda685cc59a66226cdefaa37a126c1d66872ca23a2de9425326130",
		"win32/x64", "win-x64-" + Version + ".zip",
	},
}

const platform = runtime.GOOS + "/" + runtime.GOARCH

// Install puts the library in dir, from the first of origins that has it, and
// returns its path. No code from a package is run.
func Install(ctx context.Context, dir string, origins []string, progress download.Progress) (string, error) {
	b, ok := builds[platform]
	if !ok {
		return "", fmt.Errorf("there is no ready build of ONNX Runtime for %s; install 1.24 or newer yourself, and set decision.onnx.runtime to the library", platform)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(dir, "fetch-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	var failures []error
	for _, origin := range origins {
		progress("ONNX Runtime "+Version+" from "+origin, 0, 0)
		archive, folder, err := b.fetch(ctx, origin, scratch, progress)
		if err == nil {
			err = download.File{Name: libraryName}.Write(dir, func(w io.Writer) error {
				return extract(w, archive, func(name string) bool { return isLibrary(name, folder) })
			})
		}
		if err == nil {
			return filepath.Join(dir, libraryName), nil
		} else if ctx.Err() != nil {
			return "", ctx.Err()
		}
		failures = append(failures, fmt.Errorf("  %s: %w", origin, err))
	}
	return "", fmt.Errorf("cannot fetch ONNX Runtime; install 1.24 or newer yourself, and set decision.onnx.runtime to the library\n%w", errors.Join(failures...))
}

// fetch saves an archive in dir, and returns it with the folder that holds the library.
func (b build) fetch(ctx context.Context, origin, dir string, progress download.Progress) (archive, folder string, err error) {
	var file download.File
	switch origin {
	case "pip":
		// The library is the same for every Python, so ask for the wheel whose hash is known.
		file = download.File{Name: "onnxruntime-" + Version + "-cp312-cp312-" + b.wheel + ".whl", SHA256: b.wheelSHA256}
		folder = "capi"
		err = client(ctx, dir, []string{"pip3", "pip"}, "download", "--quiet", "--disable-pip-version-check", "--no-input", "--no-deps",
			"--only-binary=:all:", "--python-version=3.12", "--platform="+b.wheel, "onnxruntime=="+Version)
	case "npm":
		file, folder = download.File{Name: "onnxruntime-node-" + Version + ".tgz", SHA256: npmSHA256}, b.npm
		err = client(ctx, dir, []string{"npm"}, "pack", "--loglevel=error", "--ignore-scripts", "--no-update-notifier", "onnxruntime-node@"+Version)
	case "release":
		file, folder = download.File{Name: "onnxruntime-" + b.release}, "lib"
		err = download.Fetch(ctx, releaseURL+"/"+file.Name, dir, file, progress)
	default:
		err = errors.New("there is no such origin")
	}
	if err != nil {
		return "", "", err
	}
	return file.Path(dir), folder, file.Check(file.Path(dir))
}

// client runs a package manager in dir, under the first of its names that is installed.
func client(ctx context.Context, dir string, names []string, args ...string) error {
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			continue
		}
		cmd := exec.CommandContext(ctx, name, args...)
		cmd.Dir = dir
		output, err := cmd.CombinedOutput()
		if err != nil {
			output = bytes.TrimSpace(output)
			return fmt.Errorf("%w: %s", err, output[bytes.LastIndexByte(output, '\n')+1:])
		}
		return nil
	}
	return errors.New("it is not installed")
}

// isLibrary matches the library in an archive, with or without a version in its name.
func isLibrary(name, folder string) bool {
	dir, file := path.Split(name)
	stem, extension, _ := strings.Cut(libraryName, ".")
	return strings.HasSuffix(dir, "/"+folder+"/") && strings.HasPrefix(file, stem+".") && strings.Contains(file, "."+extension)
}
