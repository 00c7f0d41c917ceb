# Blocks a pull request by which AI agents lose something. Each push to the default branch saves the baseline.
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
      pull-requests: write # for the comment
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          persist-credentials: false
      - run: npm ci
      - run: npm run build
      - uses: OWNER/readygate@main # zizmor: ignore[unpinned-uses]
        with:
          target: dist
          baseline: auto
