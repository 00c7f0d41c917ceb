# Starts the application in the job, and scans it once it answers.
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
      - run: npm start &
      - uses: OWNER/readygate@main
        with:
          target: http://localhost:3000
          preview: true
          allow-private: true
          wait: 60
