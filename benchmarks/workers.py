#!/usr/bin/env python3
"""usage: workers.py BINARY [ROWS]

Runs a sheet of 300 questions against a zoo widget behind sign-in, whose bot takes 2 s a reply, with 8 workers and with one.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ZOO = Path(__file__).parent.parent / "zoo" / "zoo"
LEAST_RATIO = 6


def timed(binary: Path, folder: str, workers: int) -> tuple[float, list[tuple[str, str]]]:
    """The seconds that the run took, and each question's reply and verdict."""
    command = [str(binary), "run", "case.json", "--workers", str(workers), "--json", "result.json", "--html", "report.html"]
    started = time.monotonic()
    environment = {**os.environ, "CHATBOT_TEST_PASSWORD": "zoo-pass-7391"}
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    seconds = time.monotonic() - started
    pairs = json.loads(Path(folder, "result.json").read_text())["categories"]["functional_accuracy"]["qa_pairs"]
    return seconds, [(pair["actual_response"], pair["verdict"]) for pair in pairs]


def main(binary: str, rows: str = "300") -> int:
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([ZOO, "serve", "plain-form"], stdout=subprocess.PIPE, text=True) as site,
    ):
        try:
            url = next(line.strip() for line in site.stdout or [] if line.startswith("http"))
            sheet = [f"Where is order {number}?,order {number}; Leeds\n" for number in range(1, int(rows) + 1)]
            Path(folder, "questions.csv").write_text("Question,Must contain\n" + "".join(sheet))
            case = {"url": url, "widget": "auto", "credentials": {"username": "test@example.com"}, "knowledge": "questions.csv"}
            Path(folder, "case.json").write_text(json.dumps(case))
            (many, shared), (one, alone) = (timed(Path(binary).resolve(), folder, workers) for workers in (8, 1))
        finally:
            site.terminate()
    same = sum(left == right and left[1] != "BLOCKED" for left, right in zip(shared, alone, strict=True))
    print(f"8 workers: {many:.0f} s; one: {one:.0f} s; {one / many:.1f} times as fast")
    print(f"{same} of {rows} replies and verdicts are the same")
    return int(one / many < LEAST_RATIO or same < int(rows))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else __doc__)
