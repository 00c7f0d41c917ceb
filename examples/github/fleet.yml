# Splits the sites in sites.txt over four jobs, and merges their reports into one verdict.
name: Fleet readiness
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  scan:
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          persist-credentials: false
      - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: scans
          key: scans-${{ matrix.shard }}-${{ github.run_id }}
          restore-keys: scans-${{ matrix.shard }}-
      - uses: OWNER/readygate@main
        continue-on-error: true # the merge gives the verdict
        with:
          comment: false
          args: --targets sites.txt --shard ${{ matrix.shard }}/4 --cache scans --json shard-${{ matrix.shard }}.json
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.json
  merge:
    needs: scan
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - name: Install readygate
        run: cargo install --locked --git "$GITHUB_SERVER_URL/OWNER/readygate" readygate
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          merge-multiple: true
      - run: readygate report shard-*.json --markdown - >> "$GITHUB_STEP_SUMMARY"
