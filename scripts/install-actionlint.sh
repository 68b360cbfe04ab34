#!/usr/bin/env bash
# Puts actionlint in target/actionlint/bin, with whichever tool is at hand. Debian has no package of it.
set -euo pipefail
folder=$(cd "$(dirname "$0")/.." && pwd)/target/actionlint

if found=$(command -v actionlint); then
  mkdir -p "$folder/bin" && ln -sf "$found" "$folder/bin/actionlint"
elif conda=$(command -v micromamba || command -v conda); then
  "$conda" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge actionlint
elif command -v go >/dev/null; then
  GOBIN=$folder/bin go install github.com/rhysd/actionlint/cmd/actionlint@latest
else
  echo "Install actionlint, micromamba or Go, and run this again." >&2
  exit 1
fi
