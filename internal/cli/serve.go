package cli

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/contractbot/contractbot/internal/server"
)

const setupInvitation = `
There is no GitHub App yet. To register one, open this link, and keep it to yourself:

    %s

If your browser reaches the server at another address, change the host and keep the rest.

`

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the GitHub App",
		Long:  "Run the GitHub App. With no credentials, it prints a link to a page that registers one.\n\n" + serverSettingsHelp,
		Args:  arguments(0, 0),
	}
	addServerFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		config, err := appConfig(cmd)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		s, err := server.Open(ctx, config)
		if err != nil {
			return err
		}
		config.Log.InfoContext(ctx, "listening", "url", s.URL(), "data", config.DataDir, "slack", config.SlackToken != "", "version", currentVersion())
		if link := s.SetupURL(); link != "" {
			fmt.Fprintf(cmd.OutOrStdout(), setupInvitation, link)
		}
		return s.Run(ctx)
	}
	return cmd
}
