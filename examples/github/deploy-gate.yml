# Deploys to staging, and promotes to production only if nothing is worse there.
name: Deploy
on:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  deploy:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          persist-credentials: false
      - run: ./deploy staging
      - uses: OWNER/readygate@main
        with:
          target: https://staging.example.com
          preview: true
          baseline: https://example.com
          wait-for: ${{ github.sha }}
          comment: false
      - run: ./deploy production
