# The GitHub App's manifest. The set-up page registers the App from it, and
# `contractbot doctor` holds the App to it. Both show the reasons given here.
name: contractbot
url: https://github.com/contractbot/contractbot
description: Reviews changes to data contracts, and gives their consumers notice.
# One server has one Slack workspace, so the App is private to its owner.
public: false

default_permissions:
  checks: write         # to post the "Data contracts" check
  pull_requests: write  # to comment, suggest fixes and manage the major-bump label
  contents: read        # to fetch contracts, and to notice that a branch moved
  issues: read          # only to hear of /contract comments
  members: read         # to tell whether a person is in a consumer's team, or may override
  merge_queues: read    # only to hear of merge groups
  metadata: read        # to tell a person's access to a repository

default_events:
  - check_run           # to re-run the check
  - check_suite         # to re-run all checks
  - issue_comment       # to answer /contract comments
  - merge_group         # to check a merge queue
  - pull_request        # to review a pull request
  - push                # to record merges, and to review again when a base moves
  - repository          # to follow renames and changes of visibility
