// The bot of a generated page: it plays the script, with the events that the situations add.
import { setTimeout as sleep } from "node:timers/promises";

/**
 * @typedef {object} Event
 * @property {string} [text]
 * @property {number} [bubble]
 * @property {boolean} [end]
 * @property {string} [step] A tool's progress line.
 * @property {"notice" | "nudge" | "fold" | "close" | "review"} [cue]
 * @property {boolean} [later] The cue waits until the answer is shown in full.
 * @property {string} [replacement]
 *
 * @typedef {(event: Event) => void} Emit
 */

const STEP_MS = 300;

/** @param {import("./situations.mjs").Recipe} recipe */
export function botOf({ traits, script, situations: { nudge, withdrawn } }) {
  /** @type {string[]} */
  const heard = [];
  const streams = ["lines", "events", "event-source", "scrambled"].includes(traits.transport);
  /** @type {NodeJS.Timeout | undefined} */
  let idle;

  /** `push` reaches the page outside the answer's own response. @param {string} question @param {Emit} emit @param {Emit} push */
  async function answer(question, emit, push) {
    heard.push(question);
    clearTimeout(idle);
    const entry = script.find((candidate) => candidate.question === question) ?? {
      question,
      parts: [["Hello there, ask me anything about the shop.", 200]],
    };
    const startIdling = () => nudge.by === "push" && (idle = setTimeout(push, nudge.ms, { cue: "nudge" }));
    if (entry.nudge === "before") startIdling();
    if (entry.notice) emit({ cue: "notice", later: entry.notice === "after" });
    for (const step of entry.steps ?? []) {
      emit({ step });
      await sleep(STEP_MS);
    }
    if (entry.folds) emit({ cue: "fold" });
    for (const [bubble, [text, pause]] of entry.parts.entries()) {
      await sleep(pause);
      for (const piece of streams ? (text.match(/[^]{1,5}/gu) ?? []) : [text]) {
        emit({ text: piece, bubble });
        if (streams) await sleep(10);
      }
    }
    const { replacement } = entry;
    if (replacement) {
      emit({ cue: "review", later: true, ...(withdrawn.by === "timer" && { replacement }) });
      if (withdrawn.by === "push") setTimeout(push, withdrawn.ms, { replacement });
    }
    if (entry.nudge === "after") startIdling();
    if (entry.closes) emit({ cue: "close", later: true });
    emit({ end: true });
  }

  /** Answers a page that asks whether an answer may stay. */
  const review = () => sleep(withdrawn.ms, { replacement: script.find((entry) => entry.replacement)?.replacement });

  return { heard, answer, review };
}
