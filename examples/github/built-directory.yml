# Gates a pull request with no deployment, against the base commit's own build.
name: Agent readiness
on: pull_request
permissions: {}
jobs:
  readygate:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # for the comment
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          persist-credentials: false
      - run: npm ci && npm run build
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - run: npm ci && npm run build
        working-directory: base
      - uses: OWNER/readygate@main
        with:
          target: dist
          baseline: base/dist
