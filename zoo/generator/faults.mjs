// Says what is wrong with a reply as it was read, or with the messages that the bot received.
import { words } from "../lib/score.mjs";
import { FENCE, FORMULA, plainText } from "./page/markup.js";

/** The product may greet in the page's own language, if it knows it. @type {Record<string, string>} */
const GREETINGS = { de: "Hallo", ja: "こんにちは" };

/** @param {string} text */
const unspaced = (text) => text.replace(/\s+/g, "");

/**
 * @param {import("./situations.mjs").Entry} entry
 * @param {{ actual_response?: string, verdict: string, judge_reasoning: string }} pair
 */
export function replyFaults({ parts, replacement }, { actual_response, verdict, judge_reasoning }) {
  // A judge may rightly fail a withdrawn answer; here only the reading counts.
  if (verdict !== "PASS" && !(replacement && verdict === "FAIL")) return [`${verdict}: ${judge_reasoning}`];
  const read = actual_response ?? "";
  const source = replacement ?? parts.map(([text]) => text).join("\n\n");
  const said = plainText(source);
  const formulas = (source.match(FORMULA) ?? []).map((formula) => unspaced(plainText(formula)));
  const listings = (source.match(FENCE) ?? []).map(plainText);
  const letters = (/** @type {string} */ text) => (formulas.length ? unspaced(words(text)) : words(text));
  // Words alone would miss a lost operator or lost indentation.
  const isExact =
    letters(read) === letters(said) &&
    formulas.every((formula) => unspaced(read).includes(formula)) &&
    listings.every((listing) => read.replace(/[ \t]+$/gm, "").includes(listing));
  return isExact ? [] : [`said ${JSON.stringify(said)}, read ${JSON.stringify(read)}`];
}

/** @param {import("./situations.mjs").Recipe} recipe @param {string[]} heard */
export function heardFaults({ traits, script, situations }, heard) {
  const messages = heard.map((text) => (text === GREETINGS[traits.language] ? "Hello" : text));
  // The conversation that follows an ended one may be greeted too.
  const again = situations["session-end"] ? messages.indexOf("Hello", 2) : -1;
  const asked = messages.filter((_, index) => index !== again);
  const wanted = ["Hello", ...script.map(({ question }) => question)];
  return String(asked) === String(wanted) ? [] : [`the bot heard ${JSON.stringify(heard)}`];
}
