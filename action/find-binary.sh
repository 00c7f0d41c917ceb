#!/usr/bin/env bash
# Sets the step output `path`: the given binary, else this version's release, else where a build goes.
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

if [[ -n ${ACTION_REPOSITORY:-} ]]; then
  release=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version
  folder=$(mktemp -d "$RUNNER_TEMP/readygate-release.XXXXXX")
  download() { curl --fail --silent --location --retry 2 --max-time 120 --output "$folder/$1" "$release/$1"; }
  # A private server answers with its login page.
  if download SHA256SUMS && grep -q -E '^[0-9a-f]{64}  ' "$folder/SHA256SUMS" && download "$asset"; then
    grep -q -x -F "$(digest < "$folder/$asset")  $asset" "$folder/SHA256SUMS" || fail "$asset does not match its checksum."
    chmod +x "$folder/$asset"
    output path "$folder/$asset"
    exit
  fi
fi

echo "There is no release of readygate $version for this runner, so it is built from source."
cd "$GITHUB_ACTION_PATH"
key=$asset-$(find Cargo.toml Cargo.lock src data -type f -print0 | LC_ALL=C sort -z | xargs -0 cat | digest)
output build-key "$key"
output build-folder "$RUNNER_TOOL_CACHE/$key"
output path "$RUNNER_TOOL_CACHE/$key/bin/readygate$suffix"
