#!/usr/bin/env bash
# Runs the test for the Action, and writes the job's summary, its annotations and the step's outputs.
set -euo pipefail
readonly LARGEST_SUMMARY=1000000

# An input that is not given leaves the workflow's own variable in force.
pass_on() {
  [[ -z ${!1:-} ]] || export "$2=${!1}"
  unset "$1"
}
pass_on INPUT_GITHUB_TOKEN GITHUB_TOKEN
pass_on INPUT_PASSWORD CHATBOT_TEST_PASSWORD
pass_on INPUT_ALLOWED_HOSTS CHATBOT_ALLOWED_HOSTS
pass_on INPUT_ALLOWED_SECRETS CHATBOT_ALLOWED_SECRETS
pass_on INPUT_RESULTS_REPO CHATBOT_RESULTS_REPO
pass_on INPUT_RESULTS_TOKEN CHATBOT_RESULTS_GITHUB_TOKEN

targets=()
while read -r target; do
  [[ -z $target ]] || targets+=("$target")
done <<<"${INPUT_TARGET:-}"
if ((${#targets[@]} == 0)); then
  echo "::error::There is nothing to test. Give the input 'target', or run this on an issue's event."
  exit 2
fi

folder=$(mktemp -d "$RUNNER_TEMP/chatbot-test.XXXXXX")
report=$folder/report.md result=$folder/result.json
flags=(--markdown "$report" --json "$result")
[[ ${INPUT_ALLOW_PARTIAL:-} != true ]] || flags+=(--allow-partial)
[[ ${INPUT_DRY_RUN:-} != true ]] || flags+=(--dry-run)
command=run
[[ ${INPUT_AUDIT:-} != true ]] || command=audit

# Ubuntu lets only a packaged browser set up its sandbox, and the runners' Chromium is not packaged.
if [[ -z ${CHATBOT_BROWSER:-} ]] && command -v google-chrome >/dev/null; then
  export CHATBOT_BROWSER=google-chrome
fi

# Cancelling the job signals only this shell, and the test must hear of it to close its progress comment.
chatbot-tester "$command" "${flags[@]}" -- "${targets[@]}" &
tester=$!
trap 'kill -TERM "$tester" 2>/dev/null || true' INT TERM
while true; do
  code=0
  wait "$tester" || code=$?
  kill -0 "$tester" 2>/dev/null || break
done

# Each run's verdict with its fault, which is on the next line. No text in a JSON string can start a line.
outcomes=$(grep -sA1 '^ *"overall_verdict": ' "$result" | sed -nE 's/^ *"[a-z_]+": "?([A-Za-z]+).*/\1/p' | paste - - || true)
verdict='' fault=''
worst_first=(FAILED PARTIAL BLOCKED PASSED)
[[ ${INPUT_ALLOW_PARTIAL:-} != true ]] || worst_first=(FAILED BLOCKED PARTIAL PASSED)
for candidate in "${worst_first[@]}"; do
  read -r verdict fault < <(grep "^$candidate" <<<"$outcomes") && break
done

# A finding starts with its rule, severity and message, on three lines. Nothing else in a result does.
findings=$(grep -sB2 '^ *"message": ' "$result" | sed -E 's/^ *"[a-z]+": "(.*)",$/\1/; s/\\"/"/g; s/%/%25/g; /^--$/d' |
  paste - - - | grep -E $'^[a-z-]+\t(major|minor|review)\t' || true)
major=0 minor=0 review=0
while IFS=$'\t' read -r rule severity message; do
  case $severity in
    major) level=error major=$((major + 1)) ;;
    minor) level=warning minor=$((minor + 1)) ;;
    review) level=notice review=$((review + 1)) ;;
    *) continue ;;
  esac
  echo "::$level title=Chatbot finding $rule::$message"
done <<<"$findings"

{
  echo "verdict=$verdict"
  echo "fault=${fault#null}"
  echo "findings=$((major + minor + review))"
  echo "major-findings=$major"
  echo "minor-findings=$minor"
  echo "review-findings=$review"
  echo "exit-code=$code"
  echo "folder=$folder"
  echo "report=$report"
  echo "result=$result"
} >>"$GITHUB_OUTPUT"

if [[ -f $report ]]; then
  if (($(wc -c <"$report") <= LARGEST_SUMMARY)); then
    # The summary cannot show a picture that lies on the runner.
    sed -E 's/^!\[The page at that moment\]\(([a-z0-9_.-]+)\)$/A screenshot is among the files of this run: \1/' "$report"
  else
    sed '/^## /,$d' "$report" | head -n 200 || true
    printf '\n%s\n' "The report is too large for a summary. The output 'report' names its file."
  fi >>"$GITHUB_STEP_SUMMARY"
fi
exit "$code"
