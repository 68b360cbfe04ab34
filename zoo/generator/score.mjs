// Runs the product on generated pages, with no hints, and holds what it read against what the bot said.
import { rmSync } from "node:fs";
import { runProduct } from "../lib/product.mjs";
import { heardFaults, replyFaults } from "./faults.mjs";
import { serve } from "./server.mjs";
import { recipeOf, SITUATIONS } from "./situations.mjs";

/** @typedef {import("./situations.mjs").Recipe} Recipe */

/** What was wrong on this page. @param {Recipe} recipe @param {string} bin */
async function faultsOf(recipe, bin) {
  const { url, heard, strays, stop } = await serve(recipe);
  try {
    const knowledge = recipe.script.map(({ question }) => ({ question, must_not_contain: "unspeakable" }));
    const skip = ["fallback_handling", "conversation_continuity", "empty_input_handling"];
    const { result, dir } = await runProduct(bin, {
      url,
      widget: "auto",
      knowledge,
      skip,
      limits: { probe_seconds: 10, reply_seconds: 20 },
    });
    if (result.stopped) return [`${result.stopped.detail} See ${dir}`];
    const pairs = result.categories.functional_accuracy.qa_pairs;
    const faults = [
      ...recipe.script.flatMap((entry, index) =>
        replyFaults(entry, pairs[index]).map((why) => `reply ${index}: ${why}`),
      ),
      ...heardFaults(recipe, heard),
      ...strays.map((query) => `a decoy form was submitted: ${query}`),
    ];
    if (!faults.length) rmSync(dir, { recursive: true });
    return faults;
  } catch (error) {
    return [String(error)];
  } finally {
    stop();
  }
}

/** Reads words such as `7` and `1-200`. @param {string[]} ranges */
export function seedsOf(ranges) {
  return ranges.flatMap((range) => {
    const [from, to = from] = range.split("-").map(Number);
    return Array.from({ length: to - from + 1 }, (_, offset) => from + offset);
  });
}

/** @param {object} choices */
const describe = (choices) =>
  Object.entries(choices)
    .flatMap(([name, value]) =>
      value === true ? name : value && value !== "none" && !Array.isArray(value) ? `${name}=${value}` : [],
    )
    .join(" ");

/** @param {Recipe} recipe */
const situationLines = ({ situations }) =>
  Object.entries(situations).map(([name, { rendering, ...rest }]) =>
    `situation ${name}=${rendering} ${describe(rest)}`.trim(),
  );

/** @param {{ names: string[], isExact: boolean }[]} outcomes */
function printSummary(outcomes) {
  for (const name of [...Object.keys(SITUATIONS), "none"]) {
    const having = outcomes.filter(({ names }) => (name === "none" ? !names.length : names.includes(name)));
    if (having.length)
      console.log(`${name.padEnd(12)} ${having.filter(({ isExact }) => isExact).length}/${having.length}`);
  }
  console.log(`${outcomes.filter(({ isExact }) => isExact).length}/${outcomes.length} generated pages read exactly`);
}

/**
 * True when every seed was read exactly.
 * @param {number[]} seeds @param {string} bin @param {number} jobs @param {string} [situation]
 */
export async function scoreSeeds(seeds, bin, jobs, situation) {
  const waiting = [...seeds];
  /** @type {Parameters<typeof printSummary>[0]} */
  const outcomes = [];
  const work = async () => {
    for (let seed = waiting.shift(); seed !== undefined; seed = waiting.shift()) {
      const start = performance.now();
      const recipe = recipeOf(seed, situation);
      const faults = await faultsOf(recipe, bin);
      console.log(
        `seed ${seed} ${faults.length ? "WRONG" : "exact"} ${((performance.now() - start) / 1000).toFixed(0)} s`,
      );
      if (faults.length)
        console.log(
          [describe(recipe.traits), ...situationLines(recipe), ...faults].map((line) => `    ${line}`).join("\n"),
        );
      outcomes.push({ names: Object.keys(recipe.situations), isExact: !faults.length });
    }
  };
  await Promise.all(Array.from({ length: jobs }, work));
  printSummary(outcomes);
  return seeds.length > 0 && outcomes.every(({ isExact }) => isExact);
}
