# Adds what the build lacks for agents, gates the result against production, and deploys that very directory.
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
      - run: npm ci && npm run build
      - uses: OWNER/readygate@main
        with:
          target: dist
          fix: true
          host: netlify
          production-url: https://example.com
          baseline: https://example.com
          comment: false
      - run: ./deploy dist
