#!/usr/bin/env bash
# Runs the test that needs a second Chromium. Debian offers two versions: the release's and the security update's.
set -euo pipefail
folder=${XDG_CACHE_HOME:-$HOME/.cache}/chatbot-tester-other-chromium

other_version() {
  command -v apt-cache >/dev/null && command -v chromium >/dev/null || return 0
  local major
  major=$(chromium --version 2>/dev/null | grep -oE '[0-9]+' | head -n 1)
  apt-cache madison chromium | awk -v major="$major" '$3 !~ "^" major "\\." && !found++ { print $3 }'
}

if [[ -z ${OTHER_CHROMIUM:-} ]]; then
  version=$(other_version)
  if [[ -z $version ]]; then
    echo "SKIPPED another_version_of_chromium_works_too: apt offers no other Chromium. Set OTHER_CHROMIUM to run it." >&2
    exit 0
  fi
  OTHER_CHROMIUM=$folder/$version/usr/lib/chromium/chromium
  if [[ ! -x $OTHER_CHROMIUM ]]; then
    rm -rf "$folder"
    mkdir -p "$folder/unpacking"
    (cd "$folder" && apt-get download -qq "chromium=$version" "chromium-common=$version" 2>/dev/null)
    for package in "$folder"/*.deb; do dpkg-deb -x "$package" "$folder/unpacking"; done
    mv "$folder/unpacking" "$folder/$version"
  fi
fi
OTHER_CHROMIUM=$OTHER_CHROMIUM cargo test --locked --test e2e another_version_of_chromium -- --ignored
