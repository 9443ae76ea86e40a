package cli

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/contractbot/contractbot/internal/server"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the GitHub App",
		Long: `Run the GitHub App. Each flag is also a variable: --app-id is CONTRACTBOT_APP_ID.

Secrets have no flags. Each is a variable, or a file named by its _FILE form:
  CONTRACTBOT_PRIVATE_KEY      the App's private key, in PEM
  CONTRACTBOT_WEBHOOK_SECRET   the App's webhook secret
  CONTRACTBOT_SLACK_TOKEN      a Slack bot token; without it, announcements are comments
  CONTRACTBOT_INGEST_TOKEN     lets jobs post OpenLineage events`,
		Args: arguments(0, 0),
	}
	flags := cmd.Flags()
	flags.String("app-id", "", "the App's `ID`")
	flags.String("github-url", "https://github.com", "GitHub's `URL`; any other is an Enterprise Server")
	flags.String("github-api-url", "", "the API's `URL`, where it isn't under /api/v3 of that")
	flags.String("slack-api-url", "", "the `URL` of Slack's API, where it isn't Slack's own")
	flags.String("listen", "127.0.0.1:3000", "the `ADDRESS` to listen on")
	flags.String("data-dir", "", "the `FOLDER` of the database (default: contractbot in the user's state folder)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		config, err := serverConfig(cmd)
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
		return s.Run(ctx)
	}
	return cmd
}

const variablePrefix = "CONTRACTBOT_"

func serverConfig(cmd *cobra.Command) (server.Config, error) {
	var errs []error
	setting := func(name string) string {
		flag := cmd.Flags().Lookup(name)
		if flag.Changed {
			return flag.Value.String()
		}
		return cmp.Or(strings.TrimSpace(os.Getenv(variablePrefix+strings.ToUpper(strings.ReplaceAll(name, "-", "_")))), flag.DefValue)
	}
	secret := func(name string) string {
		value, err := readSecret(variablePrefix + name)
		errs = append(errs, err)
		return value
	}
	config := server.Config{
		WebhookSecret: secret("WEBHOOK_SECRET"), SlackToken: secret("SLACK_TOKEN"), IngestToken: secret("INGEST_TOKEN"),
		SlackURL: setting("slack-api-url"), Listen: setting("listen"), DataDir: cmp.Or(setting("data-dir"), stateFolder()),
		Now: time.Now, Log: slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)),
	}
	config.GitHub.WebURL, config.GitHub.APIURL = setting("github-url"), setting("github-api-url")
	// A key in a variable often has its line ends spelt out.
	config.GitHub.PrivateKey = []byte(strings.ReplaceAll(secret("PRIVATE_KEY"), `\n`, "\n"))
	if err := errors.Join(errs...); err != nil {
		return config, err
	}

	var missing []string
	for _, required := range [][2]string{
		{"APP_ID", setting("app-id")}, {"PRIVATE_KEY", string(config.GitHub.PrivateKey)}, {"WEBHOOK_SECRET", config.WebhookSecret}, {"DATA_DIR", config.DataDir},
	} {
		if required[1] == "" {
			missing = append(missing, variablePrefix+required[0])
		}
	}
	if missing != nil {
		return config, fmt.Errorf("set %s; see contractbot serve --help", strings.Join(missing, ", "))
	}
	if os.Getenv(variablePrefix+"DATABASE_URL") != "" {
		return config, errors.New("CONTRACTBOT_DATABASE_URL is set, but this version runs on SQLite alone; unset it, and run one replica")
	}
	var err error
	if config.GitHub.ID, err = strconv.ParseInt(setting("app-id"), 10, 64); err != nil {
		return config, errors.New("CONTRACTBOT_APP_ID must be the number on the App's settings page")
	}
	return config, nil
}

func readSecret(variable string) (string, error) {
	value, file := os.Getenv(variable), os.Getenv(variable+"_FILE")
	switch {
	case file == "":
		return strings.TrimSpace(value), nil
	case value != "":
		return "", fmt.Errorf("both %s and %[1]s_FILE are set; keep one", variable)
	}
	data, err := os.ReadFile(file)                          //nolint:gosec // whoever runs the server names the file
	if cause, ok := errors.AsType[*os.PathError](err); ok { // the name is left out, in case it is the secret itself
		return "", fmt.Errorf("the file that %s_FILE names can't be read: %w", variable, cause.Err)
	}
	return strings.TrimSpace(string(data)), err
}

// stateFolder follows the XDG convention, and is empty for a user with no home.
func stateFolder() string {
	if state := os.Getenv("XDG_STATE_HOME"); state != "" {
		return filepath.Join(state, "contractbot")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".local", "state", "contractbot")
}
