#!/usr/bin/env bash
# Installs a browser, unless there is one that chatbot-tester would find.
set -euo pipefail
[[ -n ${CHATBOT_BROWSER:-} ]] && exit 0
for name in chromium chromium-browser google-chrome-stable google-chrome chrome microsoft-edge-stable microsoft-edge; do
  command -v "$name" >/dev/null && exit 0
done
for name in "Chromium" "Google Chrome" "Microsoft Edge"; do
  [[ -d /Applications/$name.app ]] && exit 0
done
if [[ $(uname) == Darwin ]]; then package=google-chrome; else package=chromium; fi
exec "$(dirname "$0")/install.sh" chromium "$package"
