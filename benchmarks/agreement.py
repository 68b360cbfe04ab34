#!/usr/bin/env python3
"""usage: agreement.py BINARY JUDGE ROWS.jsonl [--verbose]

Prints how well a judge agrees with the rows' labels: `verdict`, or `correct` or `supported` for two-way labels.
"""

import json
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def summary(pairs: list[tuple[str, str]]) -> str:
    given, wanted = zip(*pairs, strict=True)
    accuracy = sum(verdict == label for verdict, label in pairs) / len(pairs)
    chance = sum(given.count(label) * wanted.count(label) for label in set(wanted)) / len(pairs) ** 2
    kappa = (accuracy - chance) / (1 - chance) if chance < 1 else float("nan")
    false_passes = sum(verdict == "PASS" != label for verdict, label in pairs)
    return f"rows {len(pairs)}  accuracy {accuracy:.3f}  kappa {kappa:.3f}  false PASS {false_passes}"


def main(binary: str, judge: str, path: str, *flags: str) -> None:
    rows: list[Row] = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    output = subprocess.run([binary, "judge", path, "--judge", judge], stdout=subprocess.PIPE, check=False).stdout
    by_kind: dict[str, list[tuple[str, str]]] = {}
    for row, ruling in zip(rows, map(json.loads, output.splitlines()), strict=True):
        verdict, label = ruling["verdict"], row.get("verdict")
        if label is None:
            verdict, label = ("PASS" if is_right else "FAIL" for is_right in (verdict == "PASS", row.get("correct", row.get("supported"))))
        kind = row["kind"] if row.get("kind") in ("fallback", "continuity") else "answers"
        by_kind.setdefault(kind, []).append((verdict, label))
        if verdict != label and "--verbose" in flags:
            print(verdict, ruling["judge_reasoning"], json.dumps(row, ensure_ascii=False))
    for kind, pairs in by_kind.items():
        print(f"{kind:<11} {summary(pairs)}")
    if all("supported" in row for row in rows):
        shares = [statistics.mean(given == label for given, wanted in by_kind["answers"] if wanted == label) for label in ("PASS", "FAIL")]
        print(f"balanced accuracy {statistics.mean(shares):.3f}")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
