# Blocks a pull request by which AI agents lose something.
# Each push to the default branch saves the baseline, and the weekly run renews it.
name: Agent readiness
on:
  push:
    branches: ["main"]
  pull_request:
    types: [opened, synchronize, reopened, edited]
  merge_group:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:
permissions: {}
concurrency:
  group: readygate-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true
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
      - uses: actions/setup-node@48b55a011bda9f5d6aeb4c2d9c7362e8dae4041e # v6.4.0
        with:
          node-version: "24"
          check-latest: true
      - name: Install
        run: npm ci
      - name: Build
        run: npm run build
      - uses: OWNER/readygate@main # zizmor: ignore[unpinned-uses]
        with:
          target: dist
          baseline: auto
          # Only a private repository pays for storage. There, a push's baseline has to last only until the weekly run.
          baseline-days: ${{ !github.event.repository.private && 90 || github.event_name == 'push' && 8 || 22 }}
