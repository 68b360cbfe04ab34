#!/usr/bin/env python3
"""usage: mcp_actions.py BINARY PLAYWRIGHT_MCP_CLI

Has `mcp` and Playwright MCP do the same ten actions on the same page, in turn, and compares their times and snapshots.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

ROUNDS = 5
MOST_TIME, MOST_LENGTH = 0.5, 1.0
PAGE = """<!doctype html><title>Todos</title>
<header><nav><a href="/">Home</a> <a href="/archive">Archive</a></nav><h1>Todos</h1></header>
<main>
  <form><label>New todo <input id="title"></label> <button>Add</button></form>
  <label>Show <select id="filter"><option>All<option>Active<option>Done</select></label>
  <ul id="list"></ul>
  <button id="bin" ondragover="event.preventDefault()">Bin</button>
  <p id="log" role="status"></p>
</main>
<script>
  const note = (word) => (log.textContent += word + " ");
  function add(title) {
    const row = list.appendChild(document.createElement("li"));
    row.innerHTML = `<input type=checkbox aria-label="Finish ${title}"> <button draggable=true>${title}</button>`;
    row.firstChild.onchange = () => note("ticked");
    row.lastChild.ondblclick = () => note("edited");
  }
  ["Milk", "Bread", "Eggs", "Jam", "Rice"].forEach(add);
  document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    add(await (await fetch("/todos", { method: "POST", body: title.value })).text());
    note("added");
  };
  filter.onchange = () => note("filtered");
  bin.ondrop = () => note("binned");
  document.querySelector("h1").onmouseenter = () => note("hovered");
  onkeydown = ({ key }) => key === "Escape" && note("escaped");
</script>"""
DONE = "added ticked filtered hovered edited binned escaped"

Call = Callable[[str, dict[str, Any]], str]


class App(BaseHTTPRequestHandler):
    def answer(self, body: bytes) -> None:
        self.send_response(200)
        self.send_header("content-type", "text/html")
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self) -> None:
        self.answer(b'{"devMode": true}' if self.path == "/status" else PAGE.encode())

    def do_POST(self) -> None:
        self.answer(self.rfile.read(int(self.headers["content-length"])))

    def log_message(self, *_: Any) -> None:
        pass


def connect(server: "subprocess.Popen[str]") -> Call:
    def ask(method: str, params: dict[str, Any]) -> Any:
        assert server.stdin and server.stdout
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=server.stdin, flush=True)
        return next(answer["result"] for answer in map(json.loads, server.stdout) if "method" not in answer)

    def call(name: str, arguments: dict[str, Any]) -> str:
        result = ask("tools/call", {"name": name, "arguments": arguments})
        if result.get("isError"):
            sys.exit(f"{name} failed: {result['content']}")
        return str(result["content"][0]["text"])

    client = {"name": "benchmark", "version": "1"}
    ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
    return call


def references(snapshot: str, pattern: str) -> Callable[[str], str]:
    return lambda line: str(re.findall(f"{line}.*?{pattern}", snapshot)[0])


def ours(call: Call, url: str) -> str:
    call("navigate", {"path": url})
    snapshot = call("take_snapshot", {})
    at = references(snapshot, r"(@\w{4})")
    call("type", {"target": at('textbox "New todo"'), "text": "Tea"})
    call("click", {"target": at('button "Add"')})
    call("click", {"target": at('checkbox "Finish Milk"')})
    call("interact", {"action": "select_option", "target": at('combobox "Show"'), "labels": ["Active"]})
    call("interact", {"action": "hover", "target": at('heading "Todos"')})
    call("interact", {"action": "double_click", "target": at('button "Bread"')})
    call("interact", {"action": "drag", "target": at('button "Eggs"'), "to": at('button "Bin"')})
    call("press", {"key": "Escape"})
    return snapshot


def theirs(call: Call, url: str) -> str:
    call("browser_navigate", {"url": url})
    snapshot = re.findall(r"```yaml\n(.*?)```", call("browser_snapshot", {}), re.DOTALL)[0]
    at = references(snapshot, r"\[ref=(\w+)\]")
    call("browser_type", {"target": at('textbox "New todo"'), "text": "Tea"})
    call("browser_click", {"target": at('button "Add"')})
    call("browser_click", {"target": at('checkbox "Finish Milk"')})
    call("browser_select_option", {"target": at('combobox "Show"'), "values": ["Active"]})
    call("browser_hover", {"target": at('heading "Todos"')})
    call("browser_click", {"target": at('button "Bread"'), "doubleClick": True})
    call("browser_drag", {"startTarget": at('button "Eggs"'), "endTarget": at('button "Bin"')})
    call("browser_press_key", {"key": "Escape"})
    return str(snapshot)


def timed(actions: Callable[[Call, str], str], call: Call, url: str, snapshot_tool: str) -> tuple[float, int]:
    started = time.perf_counter()
    snapshot = actions(call, url)
    seconds = time.perf_counter() - started
    if DONE not in (shown := call(snapshot_tool, {})):
        sys.exit(f"an action had no effect:\n{shown}")
    return seconds, len(snapshot)


def main(binary: str, playwright_mcp: str) -> int:
    app = ThreadingHTTPServer(("127.0.0.1", 0), App)
    threading.Thread(target=app.serve_forever, daemon=True).start()
    url, browser = f"http://127.0.0.1:{app.server_port}/", os.environ.get("CHATBOT_BROWSER") or shutil.which("chromium")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "chatbot-tester.toml").write_text("[dev]\nstatusUrl = '/status'\n")

        def start(*command: str) -> "subprocess.Popen[str]":
            return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=folder)

        flags = ["--headless", "--isolated", "--no-sandbox", f"--executable-path={browser}"]
        with start(os.path.abspath(binary), "mcp", url) as own, start("node", os.path.abspath(playwright_mcp), *flags) as other:
            sides = [(ours, connect(own), url, "take_snapshot"), (theirs, connect(other), url, "browser_snapshot")]
            # The first round starts the browsers, and is not counted.
            rounds = [[timed(*side) for side in sides] for _ in range(ROUNDS + 1)][1:]
    seconds = [statistics.median(one[side][0] for one in rounds) for side in (0, 1)]
    lengths = [rounds[0][side][1] for side in (0, 1)]
    print(f"ten actions: {seconds[0]:.2f} s against {seconds[1]:.2f} s, a ratio of {seconds[0] / seconds[1]:.2f}")
    print(f"snapshot: {lengths[0]} characters against {lengths[1]}, a ratio of {lengths[0] / lengths[1]:.2f}")
    return int(seconds[0] > seconds[1] * MOST_TIME or lengths[0] > lengths[1] * MOST_LENGTH)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
