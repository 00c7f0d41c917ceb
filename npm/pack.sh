#!/usr/bin/env bash
# pack.sh FOLDER                  writes the launcher's npm package there
# pack.sh FOLDER PLATFORM BINARY  writes the package for one platform, such as linux-x64
set -euo pipefail

source=$(cd "$(dirname "$0")/.." && pwd)
output=$(mkdir -p "$1" && cd "$1" && pwd)
package=$(mktemp -d)
trap 'cd / && rm -r "$package"' EXIT
of_crate() { sed -n "s/^$1 = \"\(.*\)\".*/\1/p" "$source/Cargo.toml"; }
version=$(of_crate version)
fields=("version=$version" "description=$(of_crate description)" "license=$(of_crate license)")

if (($# == 1)); then
  install -m 755 "$source/npm/launcher.cjs" "$package"
  cp "$source/README.md" "$package"
  fields+=(name=readygate bin.readygate=launcher.cjs "engines.node=>=18")
  for platform in linux-x64 linux-arm64 darwin-x64 darwin-arm64 win32-x64; do
    fields+=("optionalDependencies.readygate-$platform=$version")
  done
else
  [[ $2 == win32-* ]] && file=readygate.exe || file=readygate
  install -m 755 "$3" "$package/$file"
  fields+=("name=readygate-$2" "os[]=${2%-*}" "cpu[]=${2#*-}")
fi

cp "$source/LICENSE" "$source/NOTICE" "$package"
cd "$package"
echo '{}' > package.json
npm pkg set "${fields[@]}"
npm pack --silent --pack-destination "$output"
