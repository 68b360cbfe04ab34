#!/usr/bin/env bash
# usage: pack-release.sh BUILD-FOLDER OUTPUT-FOLDER
# Packs the binary under the name that action/install.sh asks for.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
binary=chatbot-tester
[[ $RUNNER_OS != Windows ]] || binary+=.exe
mkdir -p "$2"
tar -czf "$2/chatbot-tester-$RUNNER_OS-$RUNNER_ARCH.tar.gz" -C "$1" "$binary" -C "$project" LICENSE-MIT LICENSE-APACHE
