#!/usr/bin/env python3
"""usage: scaling.py BINARY

Holds one conversation of 1,000 turns, and multiplies the questions, a reply's length and the stored runs by ten.
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

MOST_SLOWDOWN, MOST_GROWTH = 1.5, 12
SKIP = ["fallback_handling", "conversation_continuity", "empty_input_handling"]
CHAT = """<div id=log style="height:400px;width:400px;overflow:auto"></div><input id=box placeholder="Type a message"><script>
function say(text, background) {
  log.appendChild(Object.assign(document.createElement("p"), { textContent: text })).style.background = background;
  log.scrollTop = log.scrollHeight;
}
box.onkeydown = async ({ key }) => {
  if (key !== "Enter") return;
  const body = box.value;
  say(body, "#cde"), box.value = "";
  say((await (await fetch("/bot", { method: "POST", body })).json()).reply, "#eee");
};</script>"""
asked_at: list[float] = []


class Site(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send("text/html", CHAT)

    def do_POST(self) -> None:
        """A question that begins with a number gets that many sentences."""
        asked_at.append(time.monotonic())
        first = self.rfile.read(int(self.headers["content-length"])).split()[0]
        more = "".join(f" Shop {number} has the same hours." for number in range(int(first) if first.isdigit() else 0))
        self.send("application/json", json.dumps({"reply": f"We open at 9am, as said in answer {len(asked_at)}.{more}"}))

    def send(self, kind: str, body: str) -> None:
        self.send_response(200)
        self.send_header("content-type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_: Any) -> None:
        pass


def timed(binary: Path, url: str, questions: list[str], stored: int = 0) -> float:
    """The seconds of a run that passes, into a history of this many runs."""
    knowledge = [{"question": question, "must_contain": "9am"} for question in questions]
    command = [str(binary), "run", "case.json", "--judge", "rules", "--results", "history"]
    with tempfile.TemporaryDirectory() as folder:
        case = {"name": "shop", "url": url, "widget": "auto", "skip": SKIP, "knowledge": knowledge}
        Path(folder, "case.json").write_text(json.dumps(case))
        if stored:
            subprocess.run(command, cwd=folder, capture_output=True, check=True)
            sample = next(Path(folder, "history/results/shop").glob("*.json"))
            for number in range(stored):
                sample.with_name(f"2020-01-01T00-00-00Z_run{number:06}.json").write_bytes(sample.read_bytes())
        asked_at.clear()
        started = time.monotonic()
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        return time.monotonic() - started


def main(binary: str) -> int:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Site)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    program, url = Path(binary).resolve(), f"http://127.0.0.1:{server.server_port}/"
    few, many = (timed(program, url, [f"What about order {number}?" for number in range(count)]) for count in (100, 1000))
    slowdown = (asked_at[-1] - asked_at[-101]) / (asked_at[101] - asked_at[1])
    print(f"1,000 turns: the last hundred take {slowdown:.2f} times as long as the first")
    growths = {
        "100 and 1,000 questions": (few, many),
        "replies of 60 and 600 kB": tuple(timed(program, url, [f"{count} shops?"] * 3) for count in (2000, 20_000)),
        "2,000 and 20,000 stored runs": tuple(timed(program, url, ["When?"], count) for count in (2000, 20_000)),
    }
    for what, (small, large) in growths.items():
        print(f"{what}: {large / small:.1f} times as long ({small:.1f} s and {large:.1f} s)")
    return int(slowdown > MOST_SLOWDOWN or any(large / small > MOST_GROWTH for small, large in growths.values()))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
