// The product and each widget's own Playwright script, one after the other on the same machine.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { driveByProduct } from "./drivers.mjs";
import { host } from "./host.mjs";
import { grade, median, verdictFaults } from "./score.mjs";

const [MOST_MEDIAN, MOST_RATIO, MOST_LATER_MS, MOST_MEGABYTES] = [0.5, 1.2, 100, 50];
const SCRIPT_PROCESS = fileURLToPath(new URL("script-process.mjs", import.meta.url));

/** @param {any} widget @param {(url: string) => Promise<any>} drive */
async function measure(widget, drive) {
  const hosted = await host(widget, "healthy");
  try {
    const start = performance.now();
    const outcome = await drive(hosted.url);
    const wallMs = outcome.wallMs ?? performance.now() - start;
    /** @type {{ ms: number }[]} */
    const log = hosted.bot.log;
    const grades = grade(outcome.replies, log);
    const exact = grades.filter(({ outcome }) => outcome === "exact");
    return {
      overheadMs: (wallMs - log.reduce((sum, { ms }) => sum + ms, 0)) / log.length,
      timingMs: median(exact.map(({ lateMs }) => lateMs)),
      megabytes: outcome.peakKb / 1024,
      isRight: exact.length === grades.length && !(outcome.result && verdictFaults(outcome, hosted).length),
    };
  } finally {
    hosted.stop();
  }
}

/** Prints a Markdown table; true when every target is met. @param {any[]} widgets @param {{ bin: string }} options */
export async function bench(widgets, options) {
  const rows = [];
  console.log("| Widget | Overhead a turn, ms | Ratio | Timing, ms | Memory, MB |\n|---|---|---|---|---|");
  for (const widget of widgets) {
    const runScript = (/** @type {string} */ url) =>
      promisify(execFile)(process.execPath, [SCRIPT_PROCESS, widget.name, url]);
    const script = await measure(widget, async (url) => JSON.parse((await runScript(url)).stdout));
    const ours = await measure(widget, (url) => driveByProduct(widget, url, options));
    const both = (/** @type {"overheadMs" | "timingMs" | "megabytes"} */ key) =>
      `${Math.round(ours[key])} / ${Math.round(script[key])}`;
    const ratio = ours.overheadMs / script.overheadMs;
    const name = `${widget.name}${ours.isRight ? "" : " (WE MISREAD)"}${script.isRight ? "" : " (the script misread)"}`;
    console.log(
      `| ${name} | ${both("overheadMs")} | ${ratio.toFixed(2)} | ${both("timingMs")} | ${both("megabytes")} |`,
    );
    rows.push({ ours, script, ratio });
  }
  const ratio = median(rows.map((row) => row.ratio));
  const targets = {
    [`the median ratio, ${ratio.toFixed(2)}, is at most ${MOST_MEDIAN}`]: ratio <= MOST_MEDIAN,
    [`no ratio is above ${MOST_RATIO}`]: rows.every((row) => row.ratio <= MOST_RATIO),
    "every reply and verdict is right": rows.every(({ ours }) => ours.isRight),
    [`timing is never negative, and at most ${MOST_LATER_MS} ms above the script's`]: rows.every(
      ({ ours, script }) => ours.timingMs >= 0 && ours.timingMs <= script.timingMs + MOST_LATER_MS,
    ),
    [`memory is under ${MOST_MEGABYTES} MB and half the script's`]: rows.every(
      ({ ours, script }) => ours.megabytes < Math.min(MOST_MEGABYTES, script.megabytes / 2),
    ),
  };
  for (const [target, isMet] of Object.entries(targets)) console.log(`${isMet ? "met   " : "MISSED"}  ${target}`);
  return Object.values(targets).every(Boolean);
}
