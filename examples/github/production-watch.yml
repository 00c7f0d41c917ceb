# Scans production each day, and keeps its findings as code scanning alerts.
name: Production readiness
on:
  schedule:
    - cron: "41 5 * * *"
  workflow_dispatch:
permissions: {}
jobs:
  readygate:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      security-events: write # for the alerts
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          persist-credentials: false
      - uses: OWNER/readygate@main
        with:
          target: https://example.com
          comment: false
          upload-sarif: true
          args: --probe-agents --html readygate.html
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: readygate
          path: readygate.html
