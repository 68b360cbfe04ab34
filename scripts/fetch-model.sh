#!/usr/bin/env bash
# usage: fetch-model.sh BINARY
# Has the binary fetch the local judge's model into target/hub, by giving it a reply that words cannot settle.
set -euo pipefail
row='{"question": "Can I cancel?", "expected_answer": "You can cancel at any time.", "response": "You may end your subscription whenever you like."}'
env -u CHATBOT_LOCAL_MODEL HF_HUB_CACHE="$(dirname "$0")/../target/hub" "$1" judge - --judge local <<<"$row" >/dev/null
