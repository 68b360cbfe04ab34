#!/usr/bin/env bash
# usage: install.sh key | build
# `key` names the cache of this source's binary, unless one is on the PATH or in this release.
# `build` makes it if the cache had none.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$RUNNER_TEMP/chatbot-tester

if [[ $1 == key ]]; then
  command -v chatbot-tester >/dev/null && exit 0
  archive=$RUNNER_TEMP/chatbot-tester.tar.gz
  release=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF
  if curl -fsL --max-time 120 --retry 2 -o "$archive" "$release/chatbot-tester-$RUNNER_OS-$RUNNER_ARCH.tar.gz" &&
    mkdir -p "$root/bin" && (cd "$root/bin" && tar -xz) <"$archive" && "$root/bin/chatbot-tester" --version; then
    echo "$root/bin" >>"$GITHUB_PATH"
    exit 0
  fi
  source=$(find Cargo.toml Cargo.lock src -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
  echo "key=chatbot-tester-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$source" >>"$GITHUB_OUTPUT"
  exit 0
fi

if ! "$root/bin/chatbot-tester" --version >/dev/null 2>&1; then
  if ! command -v cargo >/dev/null; then
    echo "::error::Building chatbot-tester needs Rust. Install Rust, or chatbot-tester itself, in an earlier step."
    exit 2
  fi
  cargo install --locked --force --path . --root "$root"
fi
echo "$root/bin" >>"$GITHUB_PATH"
