#!/usr/bin/env python3
"""usage: server_load.py BINARY [FLAG...]

Sends 2,000 deliveries at 200 a second, and then has a second server carry out 200 runs in Chromium. Linux only.
The flags go to the first server, such as `--queue URL` for an empty PostgreSQL database.
"""

import hashlib
import hmac
import http.client
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

DELIVERIES, RATE, MOST_P99_MS = 2000, 200, 100
RUNS, MOST_GROWTH = 200, 1.1
SECRET = "benchmark"
EXAMPLES = Path(__file__).parent.parent / "node_modules/@octokit/webhooks-examples/api.github.com/index.json"
CHAT = """<div id=log style="height:300px;width:300px;overflow:auto"></div><input id=box placeholder="Type a message"><script>
const say = (text, background) => log.appendChild(Object.assign(document.createElement("p"), { textContent: text })).style.background = background;
box.onkeydown = async ({ key }) => {
  if (key !== "Enter") return;
  const body = box.value;
  say(body, "#cde"), box.value = "";
  say((await (await fetch("/bot", { method: "POST", body })).json()).reply, "#eee");
};</script>"""


class Outside(BaseHTTPRequestHandler):
    """The chat page, its bot, and as much of GitHub as a run needs."""

    def answer(self) -> None:
        self.rfile.read(int(self.headers.get("content-length", 0)))
        is_page = self.path == "/"
        body = CHAT if is_page else json.dumps({"id": 1, "number": 1, "reply": "We open at 9am."})
        self.send_response(200)
        self.send_header("content-type", "text/html" if is_page else "application/json")
        self.end_headers()
        self.wfile.write(body.encode())

    do_GET = do_POST = do_PATCH = answer

    def log_message(self, *_: Any) -> None:
        pass


def payloads(outside: str, count: int) -> list[bytes]:
    """GitHub's example of a label, on this many issues."""
    examples = next(event["examples"] for event in json.loads(EXAMPLES.read_text()) if event["name"] == "issues")
    payload = next(example for example in examples if example["action"] == "labeled")
    skip = ["fallback_handling", "conversation_continuity", "empty_input_handling"]
    case = {"url": outside, "widget": "auto", "skip": skip, "knowledge": [{"question": "When?", "must_contain": "9am"}]}
    payload["label"]["name"] = "ai-dlc/issue/test-chatbot"
    issue = payload["issue"] | {"body": f"```chatbot-test\n{json.dumps(case)}\n```"}
    issues = (issue | {"html_url": f"https://github.com/shop/web/issues/{number + 1}"} for number in range(count))
    return [json.dumps(payload | {"issue": issue}).encode() for issue in issues]


@contextmanager
def serving(binary: Path, outside: str, flags: list[str]) -> Iterator[tuple[int, int]]:
    """Gives the server's process id and port."""
    settings = {"CHATBOT_WEBHOOK_SECRET": SECRET, "CHATBOT_ALLOWED_HOSTS": "127.0.0.1", "GITHUB_TOKEN": "stand-in"}
    environment = {"PATH": os.environ["PATH"], "GITHUB_API_URL": outside} | settings
    command = [str(binary), "serve", "--listen", "127.0.0.1:0", *flags]
    with (
        tempfile.TemporaryDirectory() as folder,
        Path(folder, "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=log, text=True) as server,
    ):
        try:
            assert server.stdout
            yield server.pid, int(server.stdout.readline().rsplit(":", 1)[1])
        finally:
            server.terminate()


def ask(port: int, path: str, body: bytes | None = None) -> tuple[int, str]:
    """On a new connection, as GitHub does."""
    signature = "sha256=" + hmac.new(SECRET.encode(), body or b"", hashlib.sha256).hexdigest()
    headers = {"X-GitHub-Event": "issues", "X-GitHub-Delivery": signature, "X-Hub-Signature-256": signature}
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request("POST" if body else "GET", path, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def metric(port: int, prefix: str) -> int:
    """The sum of the series that begin so, at one moment."""
    return sum(map(int, re.findall(rf"^{re.escape(prefix)}\S* (\d+)$", ask(port, "/metrics")[1], re.MULTILINE)))


def flood(binary: Path, outside: str, flags: list[str]) -> bool:
    """Each time counts from when the delivery was due, so a stall cannot hide by holding up the sender."""
    bodies = payloads(outside, DELIVERIES)
    with serving(binary, outside, flags) as (_, port), ThreadPoolExecutor(64) as senders:
        start = time.monotonic() + 0.5

        def deliver(place: int) -> tuple[int, float]:
            due = start + place / RATE
            time.sleep(max(0, due - time.monotonic()))
            return ask(port, "/webhooks/github", bodies[place])[0], (time.monotonic() - due) * 1000

        answers = list(senders.map(deliver, range(DELIVERIES)))
        stored = metric(port, "chatbot_runs{")
    accepted, times = sum(status == 202 for status, _ in answers), sorted(took for _, took in answers)
    p99 = times[len(times) * 99 // 100]
    print(f"{accepted} of {DELIVERIES} accepted and {stored} stored; median {statistics.median(times):.1f} ms, p99 {p99:.1f} ms")
    return accepted == stored == DELIVERIES and p99 < MOST_P99_MS


def endure(binary: Path, outside: str) -> bool:
    with serving(binary, outside, ["--jobs", "3"]) as (process, port):
        for body in payloads(outside, RUNS):
            ask(port, "/webhooks/github", body)
        samples, finished, deadline = [], 0, time.monotonic() + 1800
        while finished < RUNS and time.monotonic() < deadline:
            time.sleep(0.5)
            finished = metric(port, 'chatbot_runs{state="finished"}')
            samples.append((finished, int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) / 1024))
        passed = metric(port, 'chatbot_verdicts{verdict="PASSED"}')
    fifths = [statistics.median(size for count, size in samples if start <= count < start + RUNS // 5) for start in range(0, RUNS, RUNS // 5)]
    print(f"{passed} of {RUNS} runs passed; memory in each fifth: {', '.join(f'{size:.1f}' for size in fifths)} MB")
    print(f"the last fifth has {fifths[-1] / fifths[1]:.2f} times the memory of the second")
    return passed == RUNS and fifths[-1] / fifths[1] <= MOST_GROWTH


def main(binary: str, *flags: str) -> int:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Outside)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    outside, program = f"http://127.0.0.1:{server.server_port}", Path(binary).resolve()
    return int(not all([flood(program, outside, list(flags)), endure(program, outside)]))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
