# Posts the report of fork-scan.yml. It runs none of the fork's code: the report is read as data and escaped,
# and the pull request is found from the event. A fork can forge the report, so trust the check and not the comment.
name: Agent readiness comment
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [Agent readiness]
    types: [completed]
permissions: {}
jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      actions: read # for the artifact
      contents: read
      pull-requests: write # for the comment
    steps:
      - name: Install readygate
        run: cargo install --locked --git "$GITHUB_SERVER_URL/OWNER/readygate" readygate
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: readygate
          path: ${{ runner.temp }}/report
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - env:
          GITHUB_TOKEN: ${{ github.token }}
        run: readygate comment "$RUNNER_TEMP/report/readygate.json"
