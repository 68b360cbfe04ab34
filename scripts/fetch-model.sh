#!/usr/bin/env bash
# usage: fetch-model.sh BINARY
# Has the binary fetch the local judge's models into target/hub, by giving it replies that words cannot settle.
set -euo pipefail
rows='{"question": "Can I cancel?", "expected_answer": "You can cancel at any time.", "response": "You may end your subscription whenever you like."}
{"question": "Kann ich kündigen?", "expected_answer": "Das Abo ist jederzeit kündbar.", "response": "Sie können es beenden, wann Sie wollen."}'
env -u CHATBOT_LOCAL_MODEL HF_HUB_CACHE="$(dirname "$0")/../target/hub" "$1" judge - --judge local <<<"$rows" >/dev/null
