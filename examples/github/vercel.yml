# Scans each Vercel preview when it is ready. The target comes from the event.
name: Agent readiness
on: deployment_status
permissions: {}
jobs:
  readygate:
    # A skipped job satisfies a required check, so it runs, and fails, for a failed deployment too.
    if: contains(fromJSON('["success", "failure", "error"]'), github.event.deployment_status.state) && !startsWith(github.event.deployment_status.environment, 'Production')
    runs-on: ubuntu-latest
    environment:
      name: readygate # holds the secrets
      deployment: false
    permissions:
      contents: read
      pull-requests: write # for the comment
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          persist-credentials: false
      - uses: OWNER/readygate@main
        with:
          baseline: https://example.com
          headers: "x-vercel-protection-bypass: ${{ secrets.VERCEL_AUTOMATION_BYPASS_SECRET }}"
