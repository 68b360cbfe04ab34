// Draws the entries of a conversation.

import { make } from "./elements.js";
import { markdown } from "./markdown.js";

/**
 * @typedef {object} Entry
 * @property {"seed" | "context" | "prompt" | "reply" | "step" | "reload" | "notice"} kind
 * @property {string} title
 * @property {string} text
 * @property {string} script
 * @property {"returned" | "navigated" | "threw" | "refused" | "stopped"} status
 * @property {{ description: string, held: boolean }[]} expectations
 * @property {string[]} [unreached]
 * @property {string[]} [uncaught]
 * @property {{ description: string, reason: string }[]} [withdrawals]
 * @property {{ media_type: string, base64: string }[]} [images]
 */

const STATUS = { returned: "ran", navigated: "left the page", threw: "threw", refused: "refused", stopped: "stopped" };
const SHORT_RESULT = 1200;

/** @param {Entry} entry */
function pictures({ images = [] }) {
  return images.map(({ media_type, base64 }) =>
    Object.assign(make("img", ""), { src: `data:${media_type};base64,${base64}`, alt: "A picture of the app" }),
  );
}

/** @param {string} className @param {string} title @param {Node[]} content */
const folded = (className, title, ...content) => make("details", className, make("summary", "", title), ...content);

/** @param {Entry} entry @param {number} number */
function step(entry, number) {
  const { script, status, text, expectations, unreached = [], uncaught = [], withdrawals = [] } = entry;
  const isBad =
    !["returned", "navigated"].includes(status) ||
    unreached.length ||
    uncaught.length ||
    expectations.some(({ held }) => !held);
  const checks = expectations.map(({ description, held }) =>
    make("li", held ? "good" : "bad", make("b", "", held ? "✓ Held" : "✗ Did not hold"), " ", description),
  );
  checks.push(...unreached.map((description) => make("li", "bad", make("b", "", "✗ Never ran"), " ", description)));
  checks.push(
    ...uncaught.map((error) => make("li", "bad", make("b", "", "✗ Error in the page"), make("pre", "", error))),
  );
  for (const { description, reason } of withdrawals) {
    checks.push(make("li", "", make("b", "", "Withdrawn"), ` ${description} (${reason})`));
  }
  const result = folded("result", `Result, ${text.length.toLocaleString("en")} characters`, make("pre", "", text));
  result.open = text.length < SHORT_RESULT || status !== "returned";
  const title = make("h3", "", `Step ${number}`, make("span", "", STATUS[status]));
  const parts = [title, make("pre", "script", script.trimEnd()), make("ul", "", ...checks), result, ...pictures(entry)];
  return make("article", isBad ? "step failed" : "step", ...parts);
}

/** @param {HTMLElement} transcript @param {Entry} entry */
export function addEntry(transcript, entry) {
  const { kind, title, text } = entry;
  if (kind === "seed") {
    const seed = transcript.querySelector(".seed") ?? folded("seed", "What the model is told at the start");
    seed.append(folded("", title, make("pre", "", text)));
    transcript.prepend(seed);
  } else if (kind === "context") {
    transcript.append(folded("context", title, make("pre", "", text), ...pictures(entry)));
  } else if (kind === "step") {
    // The step shows its script, so the reply that held it need not.
    const blocks = [...(transcript.lastElementChild?.querySelectorAll("pre") ?? [])];
    blocks.find((block) => block.textContent?.trim() === entry.script.trim())?.remove();
    transcript.append(step(entry, transcript.querySelectorAll(".step").length + 1));
  } else if (kind === "reply") {
    transcript.append(make("div", "reply", ...markdown(text)));
  } else {
    transcript.append(make("p", kind === "prompt" ? "prompt" : "notice", text ?? "The page was loaded again."));
  }
}
