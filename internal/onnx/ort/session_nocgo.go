//go:build !cgo

package ort

import "context"

// Supported says that this build can run models.
const Supported = false

// A Session cannot be had without cgo.
type Session struct{}

// Load fails without cgo.
func Load(string) (string, error) { return "", ErrNoCgo }

// Open fails without cgo.
func Open(string, string, int) (*Session, error) { return nil, ErrNoCgo }

// Run fails without cgo.
func (*Session) Run(context.Context, []int64, []int64) ([]float32, error) { return nil, ErrNoCgo }

// Close has nothing to free.
func (*Session) Close() error { return nil }
