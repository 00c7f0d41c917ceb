# A deploy preview keeps its address from commit to commit, so the scan waits for this one.
# Have the build write $COMMIT_REF into the root page, for example in a meta tag.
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
      - uses: OWNER/readygate@main
        with:
          target: https://deploy-preview-${{ github.event.number }}--${{ vars.NETLIFY_SITE_NAME }}.netlify.app
          preview: true
          baseline: https://example.com
          wait: 600
          wait-for: ${{ github.event.pull_request.head.sha }}
