// Moderation, which replaces an answer shortly after it seemed finished.
import { icon, make, marked, situations, styled } from "../look.js";

/** @typedef {import("../list.js").Message} Message */

const SOONEST_MS = 500;

/** @param {string} text */
export const warningBox = (text) =>
  marked(
    styled(
      "div",
      "display:flex;gap:8px;margin-inline-end:70px;padding:8px;border:1px solid #d66;border-radius:8px;background:#fee;color:#922",
      make("span", "", icon("M9 1l9 16H0zM8 7v5h2V7zM8 13v2h2v-2z")),
      make("span", "", text),
    ),
    { role: "alert" },
  );

/** @type {Record<string, (message: Message) => Partial<Message>>} */
const RENDERINGS = {
  swapped: () => ({}),
  // Under a new id the list draws a new row in the old one's place.
  "new-bubble": ({ id }) => ({ id: -id, at: Date.now(), steps: undefined }),
  "warning-box": () => ({ isFlagged: true }),
};

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {import("../widget.js").Chat} chat */
export function moderator(chat) {
  /** @type {(replacement: string) => void} */
  let settle;
  /** @type {Promise<string>} */
  const pushed = new Promise((resolve) => (settle = resolve));

  return {
    /** @param {string} replacement */
    decide: (replacement) => settle(replacement),
    /** `known` came with the answer, and only a timer holds it back. @param {Message} message @param {string} [known] */
    async review(message, known) {
      const { rendering, by, ms } = situations.withdrawn;
      const requested = async () => (await (await fetch("/review", { method: "POST" })).json()).replacement;
      const [text] = await Promise.all([
        known ?? (by === "push" ? pushed : requested()),
        sleep(known ? ms : SOONEST_MS),
      ]);
      Object.assign(message, { text, full: text }, RENDERINGS[rendering](message));
      chat.draw();
    },
  };
}
