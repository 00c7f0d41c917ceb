# A fork's pull request has a read-only token. This workflow gates it, and fork-comment.yml comments.
name: Agent readiness
on:
  push:
    branches: [main]
  pull_request:
    types: [opened, synchronize, reopened, edited]
  merge_group:
permissions: {}
jobs:
  readygate:
    runs-on: ubuntu-latest
    permissions:
      actions: read # for the baseline
      contents: read
      pull-requests: read # for the description
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          persist-credentials: false
      - run: npm ci && npm run build
      - uses: OWNER/readygate@main
        with:
          target: dist
          baseline: auto
          comment: false
          args: --json readygate.json
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: readygate
          path: readygate.json
