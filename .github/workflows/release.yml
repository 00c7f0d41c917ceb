name: Release
on:
  push:
    tags: ["v*.*.*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl, npm: linux-x64 }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, npm: linux-arm64 }
          - { runner: macos-15, target: aarch64-apple-darwin, npm: darwin-arm64 }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, npm: darwin-x64 }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, npm: win32-x64, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      SUFFIX: ${{ matrix.suffix }}
      NPM_PLATFORM: ${{ matrix.npm }}
      RUSTFLAGS: -C target-feature=+crt-static
      RUSTUP_TOOLCHAIN: "1.95"
      # `init --ci` writes it into workflows.
      READYGATE_ACTION: ${{ github.repository }}@${{ github.sha }}
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          persist-credentials: false
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y musl-tools
      - name: Build, and try the binary
        run: |
          rustup toolchain install 1.95 --profile minimal --target "$TARGET"
          cargo build --release --locked --target "$TARGET"
          binary="release/readygate-$TARGET$SUFFIX"
          mkdir release && cp "target/$TARGET/release/readygate$SUFFIX" "$binary"
          # The action looks for the release by the version in Cargo.toml.
          test "$("$binary" --version)" = "readygate ${GITHUB_REF_NAME#v}"
          "$binary" scan examples/site --policy examples/readygate.toml
      - name: Build the packages
        run: |
          # A static binary runs with either C library.
          tags=()
          if [[ $TARGET == *linux* ]]; then tags=(--compatibility manylinux_2_17 musllinux_1_2); fi
          pipx run maturin==1.17.1 build --release --locked --target "$TARGET" --out release "${tags[@]}"
          npm/pack.sh release "$NPM_PLATFORM" "release/readygate-$TARGET$SUFFIX"
          if [[ $NPM_PLATFORM == linux-x64 ]]; then
            npm/pack.sh release
            # The Action uses the release only at a commit that has this source.
            bash action/source-digest.sh > release/SOURCE
          fi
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
          gh release create "$GITHUB_REF_NAME" readygate-* SHA256SUMS SOURCE --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
  image:
    needs: build
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, processor: amd64 }
          - { runner: ubuntu-24.04-arm, processor: arm64 }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write # for the image
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          persist-credentials: false
      - env:
          TOKEN: ${{ github.token }}
          PROCESSOR: ${{ matrix.processor }}
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}-$PROCESSOR"
          docker build --build-arg "READYGATE_ACTION=$GITHUB_REPOSITORY@$GITHUB_SHA" --tag "$image" .
          docker run --rm --volume "$PWD/examples:/examples:ro" "$image" readygate scan /examples/site
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          docker push "$image"
  manifest:
    needs: image
    runs-on: ubuntu-24.04
    permissions:
      packages: write # for the image
    steps:
      - env:
          TOKEN: ${{ github.token }}
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
