# The check with no server. Copy this to .github/workflows/contracts.yml, and
# set the two lines marked below. It has no notice clock and tells no consumer:
# docs/deploy.md lists what only the App can do.
name: Data contracts

on:
  # No `paths`: a required check that is skipped never reports.
  pull_request:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled]
  merge_group:

permissions:
  contents: read
  pull-requests: read

defaults:
  run:
    shell: bash

jobs:
  check:
    name: Data contracts
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          path: repository
          fetch-depth: 0 # for the merge base, and the versions that transitive modes read
          persist-credentials: false

      - uses: actions/checkout@v5
        with:
          repository: YOUR-ORG/contractbot # set: your copy of contractbot's source
          ref: main # set: a commit that you trust
          token: ${{ secrets.CONTRACTBOT_SOURCE_TOKEN || github.token }} # the secret, if the copy is private
          path: contractbot
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version-file: contractbot/go.mod
          cache-dependency-path: contractbot/go.sum

      - name: Build contractbot
        working-directory: contractbot
        run: go install ./cmd/contractbot

      - name: Review the change
        working-directory: repository
        # Names reach the shell as variables, never as part of the script.
        env:
          BASE: ${{ github.event.merge_group.base_sha || format('origin/{0}', github.base_ref) }}
          HEAD: ${{ github.event.merge_group.head_sha || github.event.pull_request.head.sha }}
          PULL: ${{ github.event.pull_request.number }}
          QUEUE_REF: ${{ github.event.merge_group.head_ref }}
          TOKEN: ${{ github.token }}
        run: |
          # A merge group names its pull request only in its branch.
          if [[ $QUEUE_REF =~ /pr-([0-9]+)-[0-9a-f]+$ ]]; then PULL=${BASH_REMATCH[1]}; fi
          : "${PULL:?no pull request is named by $QUEUE_REF}"

          # The labels as they are now: a merge group's event has none, and a re-run's are stale.
          # --label reads CSV, so a comma or a quote stays part of its label.
          labels=$(curl --fail --silent --show-error --retry 3 --header "Authorization: Bearer $TOKEN" \
            "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/pulls/$PULL" | jq --raw-output '[.labels[].name] | @csv')

          check() { contractbot check --base "$BASE" --head "$HEAD" --label="$labels" "$@"; }
          check --format markdown >>"$GITHUB_STEP_SUMMARY" 2>/dev/null || true
          check --format github
