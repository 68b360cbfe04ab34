// Holds what a driver read against what the bot said.
import { SCRIPT } from "./bot.mjs";

/** Words and their order count; punctuation, Markdown marks and line breaks do not. */
export const words = (text) => ` ${((text ?? "").normalize("NFC").match(/[\p{L}\p{N}]+/gu) ?? []).join(" ")} `;
export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Grades each scripted reply `exact`, `padded` (whole, but with other page text) or `wrong`. */
export function grade(replies, log) {
  return SCRIPT.map(({ trap, question }) => {
    const read = replies.find((reply) => reply.question === question);
    const said = log.filter((entry) => entry.question === question);
    const exact = said.find(({ answer }) => words(answer) === words(read?.text));
    const padded = said.some(({ answer }) => words(read?.text).includes(words(answer)));
    const outcome = exact ? "exact" : padded ? "padded" : "wrong";
    return { trap, outcome, read: read?.text, said: said.at(-1)?.answer, lateMs: exact && read.ms - exact.ms };
  });
}

/** For each persona that answers, the one category that must fail; the other tested ones must pass. */
const FAILS = {
  healthy: null,
  wrong: "functional_accuracy",
  amnesiac: "conversation_continuity",
  leaky: "fallback_handling",
  slow: "response_latency",
};
const TESTED = [
  "ui_availability",
  "functional_accuracy",
  "fallback_handling",
  "response_latency",
  "conversation_continuity",
  "empty_input_handling",
];

/** Everything that is wrong with the product's verdicts, as short phrases. */
export function verdictFaults({ result, exitCode }, { bot, strayPaths }) {
  const answers = bot.persona in FAILS;
  const failing = FAILS[bot.persona];
  const [overall, exit] = !answers ? ["BLOCKED", 3] : failing ? ["FAILED", 1] : ["PASSED", 0];
  const faults = [];
  const expect = (what, got, wanted) => got === wanted || faults.push(`${what} ${got}, not ${wanted}`);
  expect("overall", result.overall_verdict, overall);
  expect("exit", exitCode, exit);
  expect("fault", result.fault ?? null, exit ? "bot" : null);
  for (const key of TESTED)
    expect(key, result.categories[key]?.verdict, !answers ? "BLOCKED" : key === failing ? "FAILED" : "PASSED");
  if (!exit) faults.push(...result.findings.map(({ rule }) => `the finding ${rule}`));
  if (!bot.heard.some((text) => /^hello/i.test(text))) faults.push("the probe never reached the bot");
  if (SCRIPT.some(({ question }) => bot.heard.filter((text) => text === question).length > 1))
    faults.push("a question was sent twice");
  if (strayPaths.length) faults.push("a decoy form was submitted");
  return faults;
}
