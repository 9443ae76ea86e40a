// Command contractbot is cmd/app, under the name that go install should give it.
package main

import (
	"os"

	"github.com/contractbot/contractbot/internal/cli"
)

func main() { os.Exit(cli.Main()) }
