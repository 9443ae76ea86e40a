// Package contractbot carries the two manifests into the program, which is
// cmd/contractbot. Only a file at this level can embed them.
package contractbot

import _ "embed"

// AppManifest is the GitHub App's, in YAML.
//
//go:embed app.yml
var AppManifest string

// SlackManifest is the Slack app's, in YAML.
//
//go:embed deploy/slack-app.yml
var SlackManifest string
