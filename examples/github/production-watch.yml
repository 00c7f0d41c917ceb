# Compares production each day with its last good scan, and keeps one issue open for as long as agents have lost something.
name: Watch production
on:
  schedule:
    - cron: "41 5 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: The ids of losses that are meant, with commas between them
permissions: {}
concurrency: readygate-history # so that each run has the one before it
jobs:
  readygate:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read # for the last good scan
      issues: write # for the site's issue
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          persist-credentials: false
      - uses: OWNER/readygate@main
        with:
          target: https://example.com
          baseline: last-good
          issue: true
          comment: false
          accept: ${{ inputs.accept }}
          args: --probe-agents
