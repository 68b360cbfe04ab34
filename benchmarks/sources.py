#!/usr/bin/env python3
"""usage: sources.py BINARY

Holds a bot's replies to 500 and to 5,000 pages of `--sources`, and compares the time to index them and to check a reply.
"""

import itertools
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import ThreadingHTTPServer
from pathlib import Path

from scaling import SKIP, Site

SIZES, ROUNDS, QUESTIONS = (500, 5000), 5, 30
MOST_GROWTH = {"indexing": 12, "checking a reply": 2, "the whole run": 12}
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
WORDS = random.Random(0).sample(["".join(parts) for parts in itertools.product(SYLLABLES, repeat=3)], 50_000)
# As in real text, a word's frequency falls with its rank.
ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def sentences(page: int) -> list[str]:
    generator = random.Random(page)
    return [f"The {' '.join(generator.choices(WORDS, cum_weights=ZIPF, k=12))} is here." for _ in range(30)]


def price(page: int, surcharge: int = 0) -> str:
    return f"The {WORDS[-1 - page]} costs ${page % 90 + 10 + surcharge}."


class Bot(Site):
    def do_POST(self) -> None:
        """It quotes the page of the thing that is asked about, and gets only the first page's price wrong."""
        asked = self.rfile.read(int(self.headers["content-length"])).decode()
        pages = [page for page in range(QUESTIONS) if WORDS[-1 - page] in asked]
        reply = "".join(" ".join([price(page, page == 0), *sentences(page)[:3]]) for page in pages)
        self.send("application/json", json.dumps({"reply": reply or "Hello!"}))


def measure(binary: Path, folder: Path, pages: str) -> tuple[float, float, float]:
    """The seconds for each entry of MOST_GROWTH. The first two are read from the debugging log."""
    command = [str(binary), "run", "case.json", "--judge", "rules", "--sources", pages, "--json", "result.json"]
    started = time.monotonic()
    run = subprocess.run(command, cwd=folder, env=os.environ | {"CHATBOT_LOG": "debug"}, capture_output=True, text=True, check=False)
    whole = time.monotonic() - started
    findings = json.loads((folder / "result.json").read_text())["findings"]
    counts = {finding["rule"]: finding["count"] for finding in findings}
    if (counts.get("contradicts-site"), counts.get("unsupported-claim")) != (1, None):
        sys.exit(f"exactly one wrong price was due, but the findings are {counts}")
    indexing, checking = (re.findall(rf"{entry} in ([\d.]+) s", run.stderr) for entry in (r"indexed \d+ passages", "compared 4 claims"))
    return sum(map(float, indexing)), statistics.median(map(float, checking)), whole


def main(binary: str) -> int:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Bot)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    knowledge = [{"question": f"What does the {WORDS[-1 - page]} cost?", "must_contain": "costs"} for page in range(QUESTIONS)]
    case = {"name": "shop", "url": f"http://127.0.0.1:{server.server_port}/", "widget": "auto", "skip": SKIP, "knowledge": knowledge}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "case.json").write_text(json.dumps(case))
        for size in SIZES:
            (folder / str(size)).mkdir()
            for page in range(size):
                text = " ".join([price(page), *sentences(page)])
                (folder / str(size) / f"{page}.md").write_text(f"# {WORDS[-1 - page]}\n\n{text}\n")
        rounds = [[measure(Path(binary).resolve(), folder, str(size)) for size in SIZES] for _ in range(ROUNDS)]
    is_slow = False
    for place, (what, most) in enumerate(MOST_GROWTH.items()):
        small, large = (statistics.median(times[size][place] for times in rounds) for size in range(len(SIZES)))
        print(f"{what}: {large / small:.1f} times as long ({small * 1000:.1f} ms and {large * 1000:.1f} ms)")
        is_slow |= large / small > most
    return int(is_slow)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
