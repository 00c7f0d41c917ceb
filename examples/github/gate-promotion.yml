# Deploys, compares the deployment with the last good one, and then promotes it or rolls it back.
# The three scripts are yours. `deploy` prints the deployment's address, and the site's root shows the commit in a header or a tag.
name: Deploy
on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      accept:
        description: The ids of losses that are meant, with commas between them
permissions: {}
concurrency: readygate-history # so that each run has the one before it
jobs:
  deploy:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read # for the last good scan
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          persist-credentials: false
      - id: deploy
        run: |
          url=$(scripts/deploy)
          echo "url=$url" >> "$GITHUB_OUTPUT"
      - uses: OWNER/readygate@main
        with:
          target: ${{ steps.deploy.outputs.url }}
          preview: true
          wait-for: ${{ github.sha }}
          baseline: last-good
          comment: false
          accept: ${{ inputs.accept }}
      - run: scripts/promote
      - if: failure() && steps.deploy.outcome == 'success'
        run: scripts/roll-back
