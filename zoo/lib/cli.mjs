import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { scoreSeeds, seedsOf } from "../generator/score.mjs";
import { serve } from "../generator/server.mjs";
import { CHOICES, recipeOf } from "../generator/situations.mjs";
import { bench } from "./bench.mjs";
import { SCRIPT } from "./bot.mjs";
import { driveByProduct, driveByReference } from "./drivers.mjs";
import { host } from "./host.mjs";
import { grade, median, verdictFaults } from "./score.mjs";
import { install, loadWidgets } from "./widgets.mjs";

const USAGE = `usage: zoo setup [WIDGET...]
       zoo serve WIDGET [--persona NAME] [--port N]
       zoo reference [WIDGET...] [--screenshot DIR] [--verbose]
       zoo score --bin FILE [WIDGET...] [--auto] [--persona NAME] [--runs N] [--verbose]
       zoo bench --bin FILE [WIDGET...] [--auto]
       zoo generated --bin FILE SEED... [--jobs N] [--situation NAME]      (a SEED may be a range, such as 1-200)
       zoo serve-seed SEED [--situation NAME]`;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    bin: { type: "string" },
    auto: { type: "boolean" },
    jobs: { type: "string", default: "4" },
    persona: { type: "string", default: "healthy" },
    port: { type: "string", default: "0" },
    runs: { type: "string" },
    screenshot: { type: "string" },
    situation: { type: "string" },
    verbose: { type: "boolean" },
  },
});
const [command, ...names] = positionals;
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));

/** Prints one widget's row; true when the widget was handled without a fault. */
async function measure(widget, drive) {
  const label = widget.name.padEnd(22);
  let hosted;
  try {
    hosted = await host(widget, options.persona);
    const { url, bot } = hosted;
    const start = performance.now();
    const outcome = await drive(widget, url, options);
    const wallMs = performance.now() - start;
    const faults = outcome.result ? verdictFaults(outcome, hosted) : [];
    const rightVerdict = !faults.length;
    const complaint = rightVerdict ? "" : ` (${faults.join("; ")}; see ${outcome.dir})`;
    const verdict = outcome.result ? `  ${outcome.result.overall_verdict}${complaint}` : "";
    if (options.persona !== "healthy") {
      console.log(`${label}${options.persona}${verdict}`);
      return rightVerdict;
    }
    const grades = grade(outcome.replies, bot.log);
    const misses = grades.filter(({ outcome }) => outcome !== "exact");
    const late = median(grades.filter(({ outcome }) => outcome === "exact").map(({ lateMs }) => lateMs));
    const botMs = bot.log.reduce((sum, { ms }) => sum + ms, 0);
    console.log(
      `${label}exact ${SCRIPT.length - misses.length}/${SCRIPT.length}  timing ${late === undefined ? "-" : Math.round(late)} ms` +
        `  wall ${(wallMs / 1000).toFixed(1)} s  bot ${(botMs / 1000).toFixed(1)} s  turns ${bot.log.length}${verdict}` +
        misses.map(({ trap, outcome }) => `  ${trap}:${outcome}`).join(""),
    );
    if (options.verbose) for (const { trap, said, read } of misses) console.log({ trap, said, read });
    return rightVerdict && !misses.length;
  } catch (error) {
    console.log(`${label}error: ${options.verbose ? error.stack : error.message.split("\n")[0]}`);
    return false;
  } finally {
    hosted?.stop();
  }
}

const valid = {
  setup: true,
  serve: names.length === 1,
  reference: true,
  score: options.bin,
  bench: options.bin,
  generated: options.bin,
  "serve-seed": names.length === 1,
};
if (!valid[command]) {
  console.error(USAGE);
  process.exit(2);
}
if (options.situation !== undefined && !CHOICES.includes(options.situation)) {
  console.error(`unknown situation ${options.situation}; choose from ${CHOICES.join(", ")}`);
  process.exit(2);
}
if (options.bin) options.bin = resolve(options.bin);
const isGenerated = command === "generated" || command === "serve-seed";
const widgets = isGenerated ? [] : loadWidgets(names);
widgets.forEach(install);

if (command === "generated") {
  process.exit((await scoreSeeds(seedsOf(names), options.bin, Number(options.jobs), options.situation)) ? 0 : 1);
} else if (command === "serve-seed") {
  console.log((await serve(recipeOf(Number(names[0]), options.situation))).url);
} else if (command === "bench") {
  process.exit((await bench(widgets, options)) ? 0 : 1);
} else if (command === "serve") {
  console.log((await host(widgets[0], options.persona, Number(options.port))).url);
} else if (command !== "setup") {
  let right = 0;
  const runs = Number(options.runs ?? widgets.length);
  const drive = command === "score" ? driveByProduct : driveByReference;
  for (let run = 0; run < runs; run += 1) right += await measure(widgets[run % widgets.length], drive);
  console.log(`${right}/${runs} runs without a fault`);
  process.exit(right === runs ? 0 : 1);
}
