// The message with which a widget asks whether a quiet visitor is still there.
import { make, phrases, situations } from "../look.js";
import { systemLine } from "./notice.js";

/** @type {Record<string, Partial<import("../list.js").Message>>} */
const RENDERINGS = {
  bubble: {},
  "bubble-with-button": { footer: () => make("button", "chip", phrases.present) },
  "system-line": { figure: () => systemLine(phrases.nudge) },
};

/** @param {import("../widget.js").Chat} chat */
export function nudger(chat) {
  const { nudge } = situations;
  let timer = 0;

  function show() {
    timer = 0;
    chat.add(false, phrases.nudge, { isAside: true, done: true, ...RENDERINGS[nudge.rendering] });
    if (nudge["clears-sign"]) chat.hideSign();
    chat.draw();
  }

  function wind() {
    clearTimeout(timer);
    timer = setTimeout(show, nudge.ms);
  }

  return {
    show,
    postpone: () => timer && wind(),
    /** @param {string} question */
    asked(question) {
      clearTimeout(timer);
      timer = 0;
      if (nudge?.by !== "timer" || !nudge.questions.includes(question)) return;
      if (nudge.when === "answer-pending") wind();
      else chat.whenSettled(wind);
    },
  };
}
