#!/usr/bin/env bash
# usage: fuzz.sh [SECONDS [PARSER...]]
# Fuzzes each parser with libFuzzer, on stable Rust. What it finds goes to tests/data/fuzz, where the tests replay it.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-600}
parsers=("${@:2}")
((${#parsers[@]})) || parsers=(block case target filter terms script)

cargo rustc --locked --features fuzz --bin chatbot-tester -- --cfg fuzzing -A unused -C opt-level=1 -C passes=sancov-module \
  -Cllvm-args=-sanitizer-coverage-{level=4,inline-8bit-counters,pc-table,trace-compares}
mkdir -p target/fuzz
mv target/debug/chatbot-tester target/fuzz/fuzzer

status=0
for parser in "${parsers[@]}"; do
  mkdir -p "target/fuzz/$parser"
  PARSER=$parser target/fuzz/fuzzer -max_total_time="$seconds" -max_len=2048 -timeout=10 -rss_limit_mb=1024 \
    -artifact_prefix="tests/data/fuzz/$parser/" "target/fuzz/$parser" "tests/data/fuzz/$parser" 2>"target/fuzz/$parser.log" || status=1
  echo "$parser: $(tail -n 1 "target/fuzz/$parser.log")"
done
exit $status
