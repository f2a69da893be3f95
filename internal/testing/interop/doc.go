// Package interop tests gatebot with real clients and assistants. Its tests
// have the build tag "interop"; .ci/interop installs what they need and runs them.
package interop
