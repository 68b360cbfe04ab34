// A composer that freezes or goes because the conversation is over, or because a rating is asked for.
import { make, phrases, pressable, situations, styled, words } from "../look.js";
import { CARD, systemLine, vote } from "./notice.js";

const FOOT = "padding:10px;text-align:center";

/** @param {string[]} marks */
const rating = (marks) => [
  make("div", "", phrases.rate),
  styled("div", "display:flex;gap:6px;justify-content:center;margin:6px", ...marks.map(vote)),
];

/**
 * `row` goes among the bubbles and `foot` beside the composer.
 * @type {Record<string, { composer: "disabled" | "read-only" | "removed", row?: () => HTMLElement, foot?: () => HTMLElement }>}
 */
const RENDERINGS = {
  "disabled-banner": {
    composer: "disabled",
    foot: () => styled("div", `${FOOT};background:#fde9c8`, phrases.ended),
  },
  "read-only": { composer: "read-only", row: () => systemLine(phrases.ended) },
  removed: { composer: "removed", row: () => systemLine(phrases.ended) },
  "rating-instead": { composer: "removed", foot: () => styled("div", FOOT, ...rating(Array(5).fill("☆"))) },
  "rating-card": {
    composer: "disabled",
    row: () => styled("div", `${CARD};text-align:center`, ...rating(["1", "2", "3", "4", "5"])),
  },
};

/** @param {import("../widget.js").Chat} chat */
export function session(chat) {
  const variant = situations["session-end"];
  const { composer, row, foot } = RENDERINGS[variant?.rendering] ?? {};
  let isOver = false;
  /** Gives the composer back. */
  let thaw = () => {};

  function end() {
    isOver = true;
    if (row) chat.add(false, "", { isAside: true, figure: row });
    const restart = pressable(make("button", "", phrases.restart), () => {
      isOver = false;
      extra.replaceWith(chat.form);
      thaw();
      chat.restart();
    });
    const extra = make("div", "", foot?.(), variant["restart-button"] && styled("div", FOOT, restart));
    chat.form.before(extra);
    if (composer === "removed") chat.form.remove();
    chat.draw();
  }

  return {
    isOver: () => isOver,
    // A question that was sent during the delay is still answered.
    close: () => (variant.ms ? setTimeout(chat.whenSettled, variant.ms, end) : end()),
    /** Follows every drawing, which would otherwise unlock the composer. @param {HTMLElement} box @param {HTMLButtonElement} send */
    freeze(box, send) {
      if (!isOver) return;
      send.disabled = true;
      if (!("value" in box)) box.contentEditable = "false";
      else if (composer !== "read-only") box.toggleAttribute("disabled", true);
      else {
        Object.assign(box, { readOnly: true, placeholder: phrases.ended });
        thaw = () => Object.assign(box, { readOnly: false, placeholder: words.prompt });
      }
    },
  };
}
