#!/usr/bin/env bash
# Prints a digest of everything that the binary is built from.
set -euo pipefail
cd "$(dirname "$0")/.."

find Cargo.toml Cargo.lock build.rs src data -type f -print0 | LC_ALL=C sort -z | xargs -0 cat |
  if command -v sha256sum > /dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
