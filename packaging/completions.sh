#!/bin/sh
# Writes the shell completion scripts that the archives and the .deb carry.
set -eu
cd "$(dirname "$0")"
mkdir -p completions
for shell in bash zsh fish; do
	go run -trimpath ../cmd/gatebot completion "$shell" >"completions/gatebot.$shell"
done
