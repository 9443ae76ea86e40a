# The GitHub App's manifest. GitHub doesn't read this file: give the App these
# permissions and events when you register it (docs/install.md).
name: contractbot
description: Reviews changes to data contracts, and gives their consumers notice.
# One server has one Slack workspace, so the App is private to its owner.
public: false

default_permissions:
  checks: write         # the "Data contracts" check, and its Re-run
  contents: read        # fetching contracts, and noticing that a branch moved
  issues: read          # only to hear of /contract comments
  members: read         # whether a person is in a consumer's team, or in override_teams
  merge_queues: read    # only to hear of merge groups
  metadata: read        # a person's access to a repository
  pull_requests: write  # comments, reviews and the major-bump label

default_events:
  - check_run
  - check_suite
  - issue_comment
  - merge_group
  - pull_request
  - push
  - repository
