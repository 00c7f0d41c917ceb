# Deploys a Cloudflare Pages preview, and scans it through Cloudflare Access.
name: Agent readiness
on: pull_request
permissions: {}
jobs:
  readygate:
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
      - run: npm ci && npm run build
      - id: deploy
        env:
          CLOUDFLARE_API_TOKEN: ${{ secrets.CLOUDFLARE_API_TOKEN }}
          CLOUDFLARE_ACCOUNT_ID: ${{ vars.CLOUDFLARE_ACCOUNT_ID }}
          WRANGLER_OUTPUT_FILE_PATH: wrangler-output.json
          PROJECT: ${{ vars.CLOUDFLARE_PROJECT }}
          BRANCH: pr-${{ github.event.number }}
        run: |
          npx wrangler pages deploy dist --project-name "$PROJECT" --branch "$BRANCH"
          echo "url=$(jq -r 'select(.type == "pages-deploy").url' wrangler-output.json)" >> "$GITHUB_OUTPUT"
      - uses: OWNER/readygate@main
        with:
          target: ${{ steps.deploy.outputs.url }}
          preview: true
          baseline: https://example.com
          wait: 120
          headers: |
            CF-Access-Client-Id: ${{ secrets.CF_ACCESS_CLIENT_ID }}
            CF-Access-Client-Secret: ${{ secrets.CF_ACCESS_CLIENT_SECRET }}
