#!/usr/bin/env bash
# Sets the step output `path`: the given binary, else the release that was built from this very source, else where a build goes.
set -euo pipefail

output() { printf '%s=%s\n' "$1" "$2" >> "$GITHUB_OUTPUT"; }
digest() { if command -v sha256sum > /dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1; }
fail() {
  echo "::error title=readygate::$1"
  exit 1
}

if [[ -n ${BINARY:-} ]]; then
  # An artifact loses its permission to run.
  if [[ -f $BINARY ]]; then
    [[ -x $BINARY ]] || chmod +x "$BINARY"
    [[ $BINARY == */* ]] || BINARY=./$BINARY
  fi
  command -v -- "$BINARY" > /dev/null || fail "The input binary names no file or command."
  output path "$BINARY"
  exit
fi

processor=$(uname -m)
case $(uname -s) in
  Linux) system=unknown-linux-musl suffix= ;;
  Darwin) system=apple-darwin suffix= ;;
  *) system=pc-windows-msvc suffix=.exe ;;
esac
asset=readygate-${processor/arm64/aarch64}-$system$suffix
version=$(sed -n 's/^version = "\(.*\)".*/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
source=$(bash "$GITHUB_ACTION_PATH/action/source-digest.sh")

if [[ -n ${ACTION_REPOSITORY:-} ]]; then
  release=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version
  folder=$(mktemp -d "$RUNNER_TEMP/readygate-release.XXXXXX")
  download() { curl --fail --silent --location --retry 2 --max-time 120 --output "$folder/$1" "$release/$1"; }
  # A commit between two releases has the version of the earlier, and another source.
  if download SOURCE && [[ $(< "$folder/SOURCE") == "$source" ]] && download SHA256SUMS && download "$asset"; then
    grep -q -x -F "$(digest < "$folder/$asset")  $asset" "$folder/SHA256SUMS" || fail "$asset does not match its checksum."
    chmod +x "$folder/$asset"
    output path "$folder/$asset"
    exit
  fi
fi

echo "No release for this runner was built from this commit's source, so readygate is built now."
key=$asset-$source
output build-key "$key"
output build-folder "$RUNNER_TOOL_CACHE/$key"
output path "$RUNNER_TOOL_CACHE/$key/bin/readygate$suffix"
