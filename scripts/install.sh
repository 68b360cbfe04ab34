#!/usr/bin/env bash
# usage: install.sh PROGRAM PACKAGE
# Installs PACKAGE with the system's package manager, unless PROGRAM is already there.
set -euo pipefail
program=$1 package=$2
command -v "$program" >/dev/null && exit 0

as_root() { if [[ $EUID == 0 ]]; then "$@"; else sudo "$@"; fi; }

echo "Installing $package" >&2
if command -v apt-get >/dev/null; then
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$package" >/dev/null
elif command -v dnf >/dev/null; then
  as_root dnf install -y -q "$package"
elif command -v pacman >/dev/null; then
  as_root pacman -S --noconfirm --needed "$package"
elif command -v brew >/dev/null; then
  brew install "$package"
else
  echo "No known package manager. Install $package, and run this again." >&2
  exit 1
fi
