package main

import "regexp"

// What the id of a chat or a person looks like on the command line.
var (
	chatShape   = regexp.MustCompile(`^((telegram|discord):-?\d+(/\d+)?|api:.+)$`)
	personShape = regexp.MustCompile(`^((telegram|discord):-?\d+|api:.+)$`)
)

func notAnID(text string) error {
	return usagef("%q is not an id; write the platform and a number, like telegram:-1001234567890", text)
}
