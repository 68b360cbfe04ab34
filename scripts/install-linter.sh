#!/usr/bin/env bash
# usage: install-linter.sh actionlint | cargo-deny
# Puts it in target/NAME/bin, with whichever tool is at hand. Debian has a package of neither.
set -euo pipefail
name=$1
folder=$(cd "$(dirname "$0")/.." && pwd)/target/$name

if found=$(command -v "$name"); then
  mkdir -p "$folder/bin" && ln -sf "$found" "$folder/bin/$name"
elif conda=$(command -v micromamba || command -v conda); then
  "$conda" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$name"
elif [[ $name == cargo-deny ]]; then
  cargo install --locked --root "$folder" cargo-deny
elif command -v go >/dev/null; then
  GOBIN=$folder/bin go install github.com/rhysd/actionlint/cmd/actionlint@latest
else
  echo "Install actionlint, micromamba or Go, and run this again." >&2
  exit 1
fi
