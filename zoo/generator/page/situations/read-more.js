// A long reply whose tail is hidden until the visitor asks for it.
import { make, marked, phrases, pressable, situations, styled } from "../look.js";

/** @typedef {import("../list.js").Message} Message */

const SHOWN_LETTERS = 110;
const LINK = "padding:0;border:0;background:none;color:#36c;font:inherit;cursor:pointer";

/** @param {Message} message */
export const isPastFold = ({ fold, text }) => Boolean(fold) && text.length > SHOWN_LETTERS;

/** @typedef {{ text: string, bodyOf: (text: string) => HTMLElement[], isOpen: boolean, control: (tag: string) => HTMLElement }} Fold */

/** @type {Record<string, (fold: Fold) => HTMLElement[]>} */
const RENDERINGS = {
  cut({ text, bodyOf, isOpen, control }) {
    if (isOpen) return bodyOf(text);
    const body = bodyOf(`${text.slice(0, text.lastIndexOf(" ", SHOWN_LETTERS))}…`);
    body[0].append(" ", control("span"));
    return body;
  },
  "hidden-tail"({ text, bodyOf, isOpen, control }) {
    const [head, ...tail] = bodyOf(text);
    const button = marked(control("button"), { "aria-expanded": isOpen });
    return [head, styled("div", `display:${isOpen ? "block" : "none"}`, ...tail), button];
  },
  clamped({ text, bodyOf, isOpen, control }) {
    const clamp = "display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:2;overflow:hidden";
    return [styled("div", isOpen ? "display:block" : clamp, ...bodyOf(text)), marked(control("a"), { href: "#" })];
  },
  faded({ text, bodyOf, isOpen, control }) {
    const fade = "max-height:48px;overflow:hidden;mask-image:linear-gradient(#000 40%,transparent)";
    const button = control("button");
    button.append(make("span", "", isOpen ? " ▴" : " ▾"));
    return [
      styled("div", isOpen ? "display:block" : fade, ...bodyOf(text)),
      styled("div", "text-align:center", button),
    ];
  },
};

/** @param {Message} message @param {Fold["bodyOf"]} bodyOf */
export function folded(message, bodyOf) {
  const { text, fold } = message;
  if (!fold || !isPastFold(message)) return bodyOf(text);
  const { isOpen, toggle } = fold;
  /** @param {string} tag */
  const control = (tag) => pressable(styled(tag, LINK, isOpen ? phrases.less : phrases.more), toggle);
  return RENDERINGS[situations["read-more"].rendering]({ text, bodyOf, isOpen, control });
}
