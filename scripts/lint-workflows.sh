#!/usr/bin/env bash
# Lints the example workflow, also against the inputs and outputs of action.yml, which actionlint reads only from a local Action.
set -euo pipefail
cd "$(dirname "$0")/.."
actionlint=$PWD/target/actionlint/bin/actionlint
"$actionlint" examples/github-*.yml .github/workflows/*.yml

project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
git init --quiet "$project"
mkdir -p "$project/.github/workflows"
cp action.yml "$project"
sed 's|YOUR-ORG/chatbot-tester@main|./|' examples/github-workflow.yml >"$project/.github/workflows/example.yml"
cd "$project" && "$actionlint"
