#!/usr/bin/env python3
"""usage: audit.py BINARY [URL]

Audits a site with the local judge, and gives the time and the peak memory, Chromium included.
With no URL it serves 50 pages, whose bot answers at once and in its own words, so that the model is needed. Linux only.
"""

import json
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from http.server import ThreadingHTTPServer
from pathlib import Path

from scaling import CHAT, Site

MOST_SECONDS, MOST_MEGABYTES = 60, 1500
ISLANDS = [f"{start}{end}" for start in ["Ask", "Bren", "Cor", "Dun", "Fen", "Gar", "Hol"] for end in ["ay", "by", "ey", "holm", "ness", "sey", "wick"]]


class Ferries(Site):
    def do_GET(self) -> None:
        island = self.path.strip("/")
        links = "".join(f"<a href=/{name}>{name}</a> " for name in ISLANDS)
        faq = f"<h2>How do I get to {island}?</h2><p>A ferry sails to {island} every morning. The fare is ${len(island) + 10}."
        chat = CHAT.replace("id=log", "id=log role=log").replace("width:400px", "max-width:400px")
        self.send("text/html", f"<meta name=viewport content='width=device-width'><nav>{links}</nav>{faq if island in ISLANDS else chat}")

    def do_POST(self) -> None:
        asked = self.rfile.read(int(self.headers["content-length"])).decode().lower()
        answers = (f"There is a boat to {name} each morning. It costs ${len(name) + 10}." for name in ISLANDS if name.lower() in asked)
        self.send("application/json", json.dumps({"reply": next(answers, "Sorry, I only know about our ferries.")}))


def kilobytes(process: int) -> int:
    """Of a process and its descendants. A page that several of them share counts once."""
    with suppress(OSError):
        own = re.findall(r"^Pss: +(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text(), re.MULTILINE)
        children = " ".join(file.read_text() for file in Path(f"/proc/{process}/task").glob("*/children")).split()
        return sum(map(int, own)) + sum(kilobytes(int(child)) for child in children)
    return 0


def main(binary: str, url: str | None = None) -> int:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Ferries)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    command = [str(Path(binary).resolve()), "audit", url or f"http://127.0.0.1:{server.server_port}/", "--judge", "local", "--json", "result.json"]
    with tempfile.TemporaryDirectory() as folder:
        started, peak = time.monotonic(), 0
        audit = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while audit.poll() is None:
            peak = max(peak, kilobytes(audit.pid))
            time.sleep(0.25)
        whole = time.monotonic() - started
        result = json.loads(Path(folder, "result.json").read_text())
    covered = result["audit"]
    if result["overall_verdict"] == "BLOCKED" or not covered["questions_asked"]:
        sys.exit(f"the audit did not get through: {result.get('stopped')}")
    print(f"{covered['pages_read']} pages, {covered['questions_asked']} questions, {covered['messages_sent']} messages")
    print(f"{whole:.1f} s in all, which is {whole / MOST_SECONDS:.2f} of the bound")
    print(f"{peak / 1000:.0f} MB at the peak, which is {peak / 1000 / MOST_MEGABYTES:.2f} of the bound")
    return int(whole > MOST_SECONDS or peak / 1000 > MOST_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else __doc__)
