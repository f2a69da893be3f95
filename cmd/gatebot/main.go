// Command gatebot sits in front of an AI assistant in Telegram and Discord
// group chats, and wakes it only for the messages that need it.
package main

import (
	"context"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	// net/http writes a server's stray bytes to the standard logger, and they may
	// echo a token or chat text. gatebot's own log does not go through it.
	log.SetOutput(io.Discard)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop. A second one ends the process.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
