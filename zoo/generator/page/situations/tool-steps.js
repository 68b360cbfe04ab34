// A tool's progress lines, which stay above the answer.
import { icon, make, marked, phrases, situations, styled } from "../look.js";

const MUTED = "color:#777;font-size:12px";
const CALLS = ['search_help({"query": "tea"})', 'read_articles({"limit": 3})', 'get_stock({"shop": 7})'];

const tick = () => icon("M2 9l2-2 3 3 7-7 2 2-9 9z");

/** @typedef {Record<string, (steps: string[]) => HTMLElement[]>} Renderings */

/** @type {Renderings} */
const IN_BUBBLE = {
  "grey-lines": (steps) => steps.map((step) => styled("div", `${MUTED};font-style:italic`, `${step}…`)),
  details: (steps) => [
    marked(
      styled(
        "details",
        `${MUTED};padding-inline-start:8px;border-inline-start:2px solid #bbb`,
        make("summary", "", phrases.worked),
        make("ul", "", ...steps.map((step) => make("li", "", step))),
      ),
      { open: "" },
    ),
  ],
  "call-cards": (steps) =>
    steps.map((step) =>
      styled(
        "div",
        "margin-bottom:6px;padding:4px 8px;border:1px solid #ccc;border-radius:6px;background:#fff;font-size:13px",
        styled("div", "display:flex;gap:6px", tick(), step),
        marked(styled("code", "color:#777;font-size:11px", CALLS[phrases.steps.indexOf(step)]), { dir: "ltr" }),
      ),
    ),
};

/** @type {Renderings} */
const ABOVE_BUBBLE = {
  "rows-above": (steps) =>
    steps.map((step) => styled("div", `display:flex;gap:6px;margin:3px 0;${MUTED}`, tick(), make("span", "", step))),
  "summary-button": (steps) => [
    marked(styled("button", "padding:4px 0;border:0;background:none;color:#777;font:inherit", `${steps.at(-1)} ›`), {
      "aria-expanded": false,
    }),
  ],
};

/** @param {string[]} steps */
export const stepsInside = (steps) => IN_BUBBLE[situations["tool-steps"].rendering]?.(steps) ?? [];

/** @param {string[]} steps */
export const stepsAbove = (steps) => ABOVE_BUBBLE[situations["tool-steps"].rendering]?.(steps) ?? [];
