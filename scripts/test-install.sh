#!/usr/bin/env bash
# Installs the committed source outside the checkout, from `cargo package` and from git, and runs the demo with each.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
# Both builds share their dependencies.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$folder/target}

cd "$folder"
cargo package --locked --no-verify --manifest-path "$project/Cargo.toml"
tar -xzf "$CARGO_TARGET_DIR"/package/chatbot-tester-*.crate

install_and_try() {
  # Cargo would otherwise hand out the last binary that it built, whichever source that came from.
  cargo clean --release --package chatbot-tester --manifest-path "$project/Cargo.toml"
  cargo install --locked --root "$@"
  "$1/bin/chatbot-tester" demo --judge rules
}
install_and_try from-package --path chatbot-tester-*/
install_and_try from-git --git "file://$project"
