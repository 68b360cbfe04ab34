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
cargo install --locked --root from-package --path chatbot-tester-*/
cargo install --locked --root from-git --git "file://$project"
for root in from-package from-git; do "$root/bin/chatbot-tester" demo --judge rules; done
