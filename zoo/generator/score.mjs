// Runs the product on generated pages, with no hints, and holds what it read against what the bot said.
import { rmSync } from "node:fs";
import { runProduct } from "../lib/product.mjs";
import { words } from "../lib/score.mjs";
import { serve } from "./server.mjs";
import { traitsOf } from "./traits.mjs";

/** What was wrong on this seed's page. @param {number} seed @param {string} bin */
async function faultsOf(seed, bin) {
  const recipe = traitsOf(seed);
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
    const faults = recipe.script.flatMap(({ parts }, index) => {
      const {
        actual_response: read,
        verdict,
        judge_reasoning: why,
      } = result.categories.functional_accuracy.qa_pairs[index];
      const said = parts.map(([text]) => text).join("\n\n");
      if (verdict !== "PASS") return [`reply ${index} is ${verdict}: ${why}`];
      return words(read) === words(said) ? [] : [`said ${JSON.stringify(said)}, read ${JSON.stringify(read)}`];
    });
    const wanted = ["Hello", ...recipe.script.map(({ question }) => question)];
    if (String(heard) !== String(wanted)) faults.push(`the bot heard ${JSON.stringify(heard)}`);
    if (strays.length) faults.push("a decoy form was submitted");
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

/** True when every seed was read exactly. @param {number[]} seeds @param {string} bin @param {number} jobs */
export async function scoreSeeds(seeds, bin, jobs) {
  const waiting = [...seeds];
  let exact = 0;
  const work = async () => {
    for (let seed = waiting.shift(); seed !== undefined; seed = waiting.shift()) {
      const start = performance.now();
      const faults = await faultsOf(seed, bin);
      const traits = Object.entries(traitsOf(seed).traits).flatMap(([name, value]) =>
        value === true ? name : value && value !== "none" ? `${name}=${value}` : [],
      );
      console.log(
        `seed ${seed} ${faults.length ? "WRONG" : "exact"} ${((performance.now() - start) / 1000).toFixed(0)} s`,
      );
      if (faults.length) console.log([traits.join(" "), ...faults].map((line) => `    ${line}`).join("\n"));
      else exact += 1;
    }
  };
  await Promise.all(Array.from({ length: jobs }, work));
  console.log(`${exact}/${seeds.length} generated pages read exactly`);
  return seeds.length > 0 && exact === seeds.length;
}
