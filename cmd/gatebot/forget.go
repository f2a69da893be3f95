package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"gatebot/internal/daemon"
	"gatebot/internal/store"
)

func forgetCommand(a *app) *cobra.Command {
	var subject store.Subject
	cmd := &cobra.Command{
		Use:   "forget (--chat ID | --person ID)",
		Short: "Erase all that is stored of a chat or a person",
		Long: `Erase a chat or a person for good: messages, raw events, quotes and labels.
It works whether or not the daemon is running.`,
		Example: `  gatebot forget --chat telegram:-1001234567890
  gatebot forget --person discord:123456789012345678`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !chatShape.MatchString(subject.Chat) && !personShape.MatchString(subject.Person) {
				return notAnID(subject.Chat + subject.Person)
			}
			cfg, err := a.loadConfig()
			if err != nil {
				return err
			}
			events, err := daemon.Forget(cmd.Context(), cfg.DataDir, subject, a.log)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Events of %s erased: %d.\n", subject.Chat+subject.Person, events)
			return nil
		},
	}
	cmd.Flags().StringVar(&subject.Chat, "chat", "", "the `id` of a chat, a Discord channel or a topic, as the log shows it")
	cmd.Flags().StringVar(&subject.Person, "person", "", "a person's `id`, as in the config's owners")
	cmd.MarkFlagsOneRequired("chat", "person")
	cmd.MarkFlagsMutuallyExclusive("chat", "person")
	return cmd
}
