# Reviews each pull request, signs a release from main, and looks for drift each night.
#
# Set these in the repository's settings, under "Secrets and variables", then "Actions":
#
#   variable MCPDB_GIT_URL      where to fetch mcpdb's source from
#   variable MCPDB_GIT_REF      the commit of it to build; a tag or branch works, but can move
#   secret   MCPDB_SIGNING_KEY  the text of release.key, in the environment "release"
#   secret   DB_PASS            the database account's password, in the environment "drift"
#
# Let only main use those two environments. A pull request can change this file, and
# would then get any secret that belongs to the repository as a whole.
name: mcpdb

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  MCPDB_GIT_URL: ${{ vars.MCPDB_GIT_URL }}
  MCPDB_GIT_REF: ${{ vars.MCPDB_GIT_REF }}

jobs:
  review:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # the merge, and its first parent: the branch that it would change
          persist-credentials: false
      - name: Fetch mcpdb
        run: &fetch |
          if [ -z "$MCPDB_GIT_URL" ] || [ -z "$MCPDB_GIT_REF" ]; then
            echo "::error::Set the repository variables MCPDB_GIT_URL and MCPDB_GIT_REF to the git URL of mcpdb's source and the commit to build."
            exit 1
          fi
          git init --quiet "$RUNNER_TEMP/mcpdb"
          git -C "$RUNNER_TEMP/mcpdb" fetch --quiet --depth 1 -- "$MCPDB_GIT_URL" "$MCPDB_GIT_REF"
          git -C "$RUNNER_TEMP/mcpdb" checkout --quiet FETCH_HEAD
      - uses: actions/setup-go@v6
        with:
          go-version-file: ${{ runner.temp }}/mcpdb/go.mod
          cache: false
      - name: Install mcpdb
        run: &install |
          GOBIN="$RUNNER_TEMP/bin" go -C "$RUNNER_TEMP/mcpdb" install .
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - name: Check the config
        run: |
          mcpdb fmt --check
          mcpdb validate
      - name: Show what changes
        # Add --fail-on-wider to stop every pull request that widens access.
        run: |
          git worktree add --quiet --detach "$RUNNER_TEMP/base" HEAD^1
          # A project that cannot be read must not block the pull request that mends it.
          if ! mcpdb diff "$RUNNER_TEMP/base" "$RUNNER_TEMP/base" > /dev/null; then
            echo "The base branch has no project that can be read, so everything counts as new." >> "$GITHUB_STEP_SUMMARY"
            rm -rf "$RUNNER_TEMP/base"
            mkdir "$RUNNER_TEMP/base"
          fi
          mcpdb diff "$RUNNER_TEMP/base" . --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Write the review site
        if: ${{ !cancelled() }}
        run: mcpdb site --out "$RUNNER_TEMP/site" --base "$RUNNER_TEMP/base"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: review-site
          path: ${{ runner.temp }}/site

  release:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    environment: release
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Fetch mcpdb
        run: *fetch
      - uses: actions/setup-go@v6
        with:
          go-version-file: ${{ runner.temp }}/mcpdb/go.mod
          cache: false
      - name: Install mcpdb
        run: *install
      - name: Build and sign
        env:
          MCPDB_SIGNING_KEY: ${{ secrets.MCPDB_SIGNING_KEY }}
        run: mcpdb build --revision "$GITHUB_SHA"
      - name: Verify
        # An artifact would lose the binaries' modes, and an archive keeps them.
        run: |
          mcpdb verify dist --trust release.pub
          tar -czf "$RUNNER_TEMP/dist.tar.gz" dist
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ github.sha }}
          path: ${{ runner.temp }}/dist.tar.gz

  drift:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04 # or a runner of your own that can reach the database
    timeout-minutes: 20
    environment: drift
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Fetch mcpdb
        run: *fetch
      - uses: actions/setup-go@v6
        with:
          go-version-file: ${{ runner.temp }}/mcpdb/go.mod
          cache: false
      - name: Install mcpdb
        run: *install
      - name: Look for drift
        env:
          DB_PASS: ${{ secrets.DB_PASS }}
        run: |
          status=0
          mcpdb lock --check || status=1
          mcpdb check || status=1
          exit "$status"
