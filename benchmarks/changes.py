#!/usr/bin/env python3
"""usage: changes.py BINARY [PAIRS...]

Compares two runs of 1,000 and of 10,000 questions, in which every reply is reworded and each tenth has a new price.
Then says how many of the labelled pairs of replies in each file of PAIRS are told right.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES, ROUNDS, MOST_GROWTH = (1000, 10_000), 3, 12
SAMPLE = Path(__file__).parent.parent / "tests/data/released/result-v1.json"


def compare(binary: Path, pairs: list[tuple[str, str]], judge: str) -> tuple[float, set[int]]:
    """The seconds that it took, and the places of the pairs that were named as changed."""
    result = json.loads(SAMPLE.read_text()) | {"judge": judge}
    accuracy = result["categories"]["functional_accuracy"]
    item = {key: value for key, value in accuracy["qa_pairs"][0].items() if key != "repeat"}
    with tempfile.TemporaryDirectory() as folder:
        for side, name in enumerate(["old.json", "new.json"]):
            accuracy["qa_pairs"] = [item | {"question": f"Q{at}", "actual_response": pair[side]} for at, pair in enumerate(pairs)]
            Path(folder, name).write_text(json.dumps(result))
        started = time.monotonic()
        command = [str(binary), "report", "new.json", "--baseline", "old.json", "--json", "both.json", "--html", "both.html"]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        took = time.monotonic() - started
        changed = json.loads(Path(folder, "both.json").read_text())["comparison"]["changed"]
    return took, {int(one["question"][1:]) for one in changed}


def seconds_for(binary: Path, size: int) -> float:
    old = "Delivery of a parcel costs ${} and takes two days. You can return it by post."
    new = "You can return it by post. A parcel takes 2 days, and its delivery costs ${}."
    took, changed = compare(binary, [(old.format(at + 20), new.format(at + 20 + (at % 10 == 0))) for at in range(size)], "local")
    if changed != set(range(0, size, 10)):
        sys.exit(f"{size // 10} changes were due, and {len(changed)} were named")
    return took


def main(binary: Path, files: list[str]) -> int:
    small, large = (statistics.median(seconds_for(binary, size) for _ in range(ROUNDS)) for size in SIZES)
    print(f"{large / small:.1f} times as long ({small:.2f} s and {large:.2f} s)")
    for file in files:
        rows = [json.loads(line) for line in Path(file).read_text().splitlines()]
        due = {at for at, row in enumerate(rows) if row["changed"]}
        for judge in ("rules", "local"):
            took, named = compare(binary, [(row["old"], row["new"]) for row in rows], judge)
            found, false = f"{len(named & due)} of {len(due)}", f"{len(named - due)} of {len(rows) - len(due)}"
            print(f"{judge} on {file}: {found} changes and {false} rewordings named in {took:.1f} s")
    return int(large / small > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]) if len(sys.argv) > 1 else __doc__)
