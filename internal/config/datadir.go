package config

import (
	"cmp"
	"regexp"
)

var sectionStart = regexp.MustCompile(`(?m)^\s*\[`)

// DataDirOf returns the data folder of a config that Load refuses, or "" if
// even that cannot be read. path is as for Load.
func DataDirOf(path string) string {
	if path = cmp.Or(path, find()); path == "" {
		return cmp.Or(fromEnvironment().root().path("data_dir"), stateDir())
	}
	text, err := readFile(path)
	if err != nil {
		return ""
	}
	src, err := parse(path, sectionStart.Split(string(text), 2)[0])
	if err != nil {
		return ""
	}
	return cmp.Or(src.root().path("data_dir"), stateDir())
}
