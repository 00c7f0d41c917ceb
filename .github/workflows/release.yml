name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      SUFFIX: ${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          persist-credentials: false
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y musl-tools
      - name: Build, and try the binary
        run: |
          rustup toolchain install 1.95 --profile minimal --target "$TARGET"
          RUSTFLAGS="-C target-feature=+crt-static" cargo +1.95 build --release --locked --target "$TARGET"
          binary="release/readygate-$TARGET$SUFFIX"
          mkdir release && cp "target/$TARGET/release/readygate$SUFFIX" "$binary"
          # The action looks for the release by the version in Cargo.toml.
          test "$("$binary" --version)" = "readygate ${GITHUB_REF_NAME#v}"
          "$binary" scan examples/site --policy examples/readygate.toml
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ matrix.target }}
          path: release/
  binaries:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write # for the release
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum readygate-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" readygate-* SHA256SUMS --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
  image:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write # for the image
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          persist-credentials: false
      - env:
          TOKEN: ${{ github.token }}
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}"
          docker build --tag "$image" .
          docker run --rm --volume "$PWD/examples:/examples:ro" "$image" readygate scan /examples/site
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          docker push "$image"
