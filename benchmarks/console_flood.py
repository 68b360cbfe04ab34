#!/usr/bin/env python3
"""usage: console_flood.py BINARY

Has a page log a million lines, and measures the harness's peak memory and the time of a helper call. Linux only.
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

LINES = 1_000_000
MOST_MEGABYTES = 100
PAGE = f"""<button onclick="flood()">Flood</button><script>
async function flood() {{
  for (let line = 1; line <= {LINES}; line++) {{
    console.log("line", line, "of a chatty app, with some words to make it as long as most are");
    if (line % 1000 === 0) await new Promise((wake) => setTimeout(wake));
  }}
}}</script>"""


class App(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("content-type", "text/html")
        self.end_headers()
        self.wfile.write(b'{"devMode": true}' if self.path == "/status" else PAGE.encode())

    def log_message(self, *_: Any) -> None:
        pass


def ask(harness: "subprocess.Popen[str]", method: str, params: dict[str, Any]) -> Any:
    assert harness.stdin and harness.stdout
    print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=harness.stdin, flush=True)
    return json.loads(harness.stdout.readline())["result"]


def read_console(harness: "subprocess.Popen[str]") -> tuple[float, int]:
    """The milliseconds that the call took, and how many lines have been logged."""
    started = time.perf_counter()
    answer = ask(harness, "tools/call", {"name": "get_console_logs", "arguments": {}})
    return (time.perf_counter() - started) * 1000, json.loads(answer["content"][0]["text"])["nextAfterIndex"]


def main(binary: str) -> int:
    server = ThreadingHTTPServer(("127.0.0.1", 0), App)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "chatbot-tester.toml").write_text("[dev]\nstatusUrl = '/status'\n")
        command = [binary, "mcp", f"http://127.0.0.1:{server.server_port}", "--workspace", folder]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as harness:
            client = {"name": "benchmark", "version": "1"}
            ask(harness, "initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
            fill = "for (let line = 0; line < 5000; line++) console.log('a line that only fills the buffer', line);"
            ask(harness, "tools/call", {"name": "run_host_script", "arguments": {"script": fill}})
            before = statistics.median(read_console(harness)[0] for _ in range(21))
            ask(harness, "tools/call", {"name": "click", "arguments": {"target": "Flood"}})
            during, logged, deadline = [], 0, time.monotonic() + 900
            while logged < LINES + 5000 and time.monotonic() < deadline:
                took, logged = read_console(harness)
                during.append(took)
                time.sleep(0.2)
            after = statistics.median(read_console(harness)[0] for _ in range(21))
            megabytes = int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{harness.pid}/status").read_text())[0]) / 1024
    print(f"{logged} lines; peak memory {megabytes:.0f} MB")
    print(f"getConsoleLogs: {before:.1f} ms before the flood, and {after / before:.1f} times that after it")
    print(f"during it: median {statistics.median(during) / before:.1f} times, slowest {max(during) / before:.1f} times")
    return int(logged < LINES or megabytes >= MOST_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
