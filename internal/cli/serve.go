package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/contractbot/contractbot/internal/server"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the GitHub App",
		Long:  "Run the GitHub App.\n\n" + serverSettingsHelp,
		Args:  arguments(0, 0),
	}
	addServerFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		config, err := serverConfig(cmd)
		if err != nil {
			return err
		}
		if err := checkCredentials(config); err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		s, err := server.Open(ctx, config)
		if err != nil {
			return err
		}
		config.Log.InfoContext(ctx, "listening", "url", s.URL(), "data", config.DataDir, "slack", config.SlackToken != "", "version", currentVersion())
		return s.Run(ctx)
	}
	return cmd
}
