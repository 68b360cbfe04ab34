// The live view of the app, and its console and server lines on one timeline.

import { byId, following, make } from "./elements.js";
import { ask, repeat } from "./host.js";

/** @typedef {{ at: number, level: string, source: string, text: string }} Line */

const MOST_ROWS = 1500;
const view = byId("view", HTMLImageElement);
const timeline = byId("timeline", HTMLElement);
const search = byId("search", HTMLInputElement);
const shown = byId("shown", HTMLSelectElement);
const cursors = { console: 0, server: 0 };

async function refreshView() {
  const response = await fetch("view");
  if (response.status !== 200) return;
  const earlier = view.src;
  view.src = URL.createObjectURL(await response.blob());
  await view.decode().finally(() => URL.revokeObjectURL(earlier));
}

/** @param {HTMLElement} row */
function filter(row) {
  const holdsWords = row.textContent?.toLowerCase().includes(search.value.toLowerCase());
  row.hidden = !holdsWords || (shown.value !== "" && !row.classList.contains(shown.value));
}

/** @param {string} side @param {Line} line */
function addRow(side, { at, level, source, text }) {
  const time = make("time", "", new Date(at).toLocaleTimeString("en-GB"));
  const words = make("span", "text", text, ...(side === "console" ? [" ", make("small", "", source)] : []));
  const row = make("li", `${side} ${level}`, time, make("span", "side", side), words);
  row.classList.toggle("problem", level === "warn" || level === "error");
  row.dataset.at = String(at);
  filter(row);
  // A server's lines may be fetched after console lines that came later.
  let earlier = timeline.lastElementChild;
  while (earlier instanceof HTMLElement && Number(earlier.dataset.at) > at) earlier = earlier.previousElementSibling;
  timeline.insertBefore(row, earlier ? earlier.nextSibling : timeline.firstChild);
}

async function refreshLogs() {
  const news = await ask("logs", [cursors.console, cursors.server]);
  byId("address", HTMLElement).textContent = news.address;
  byId("log-problem", HTMLElement).textContent = news.problem ? `No server lines: ${news.problem}.` : "";
  following(timeline, () => {
    for (const side of /** @type {const} */ (["console", "server"])) {
      /** @type {{ lines: Line[], next: number, missed: number }} */
      const { lines, next, missed } = news[side];
      if (missed) addRow(side, { ...lines[0], level: "warn", source: "", text: `${missed} lines are not shown.` });
      for (const line of lines) addRow(side, line);
      cursors[side] = next;
    }
    while (timeline.childElementCount > MOST_ROWS) timeline.firstElementChild?.remove();
  });
}

export function startAppPane() {
  search.oninput = shown.onchange = () => timeline.querySelectorAll("li").forEach(filter);
  repeat(500, refreshView);
  repeat(500, refreshLogs);
}
