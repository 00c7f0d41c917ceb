# Each site has its own policy, whose `name` gives it its own comment and code scanning category.
# Each has its own baseline too.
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
    strategy:
      fail-fast: false
      matrix:
        site: [docs, shop]
    runs-on: ubuntu-latest
    permissions:
      actions: read # for the baseline
      contents: read
      pull-requests: write # for the comment
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          persist-credentials: false
      - run: npm ci && npm run build --workspace "apps/$SITE"
        env:
          SITE: ${{ matrix.site }}
      - uses: OWNER/readygate@main
        with:
          target: apps/${{ matrix.site }}/dist
          policy: apps/${{ matrix.site }}/readygate.toml
          baseline: auto
