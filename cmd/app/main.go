// Command app is contractbot: the GitHub App and its command line.
package main

import (
	"os"

	"github.com/contractbot/contractbot/internal/cli"
)

func main() { os.Exit(cli.Main()) }
