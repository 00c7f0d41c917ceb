#!/usr/bin/env bash
# Builds the action's own source into BUILD_FOLDER, unless an earlier build is there.
set -euo pipefail

[[ -x $BUILT ]] && exit
# From here, the scanned repository's toolchain file and Cargo settings do not apply.
cd "$RUNNER_TEMP"
least=$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
installed=$(rustc --version 2> /dev/null | cut -d ' ' -f 2 || true)
if [[ $(printf '%s\n' "$least" "$installed" | sort -V | head -n 1) != "$least" ]]; then
  if ! command -v rustup > /dev/null; then
    echo "::error title=readygate::Building needs Rust $least or later. Install it first, or set the input binary."
    exit 1
  fi
  rustup toolchain install "$least" --profile minimal --no-self-update
  export RUSTUP_TOOLCHAIN=$least
fi
cargo install --locked --profile quick --path "$GITHUB_ACTION_PATH" --root "$BUILD_FOLDER" --target-dir "$RUNNER_TEMP/readygate-build"
echo fresh=true >> "$GITHUB_OUTPUT"
