#!/usr/bin/env bash
# Installs PostgreSQL's server programs, unless the tests would find them. Each test starts a server of its own.
set -euo pipefail
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null && exit 0
if command -v dnf >/dev/null; then package=postgresql-server; else package=postgresql; fi
exec "$(dirname "$0")/install.sh" initdb "$package"
