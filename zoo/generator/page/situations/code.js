// Code blocks with line numbers, a language label and a copy button, as common highlighters draw them.
import { icon, make, marked, pressable, situations, styled, words } from "../look.js";
import { listingOf } from "../markup.js";

const FONT = "margin:0;font:12px/18px monospace;white-space:pre";
const NUMBER = "color:#889;text-align:right";
const COUNTER = `&::before{counter-increment:line;content:counter(line);display:inline-block;width:14px;margin-right:10px;${NUMBER}}`;

/** @param {string} line */
const tokens = (line) =>
  line
    .split(/("[^"]*"|\b(?:\d+|def|if|return|const|for|of)\b)/)
    .map((part, index) => (index % 2 ? styled("span", `color:${/^["\d]/.test(part) ? "#9d9" : "#d9f"}`, part) : part));

/** @param {(Node | string)[][]} lines */
const listing = (lines) =>
  styled(
    "pre",
    `${FONT};position:relative;padding:8px;overflow-x:auto;counter-reset:line`,
    make("code", "", ...lines.flatMap((line, index) => (index ? ["\n", ...line] : line))),
  );

/** @param {HTMLElement[]} parts */
const bar = (...parts) =>
  styled("div", "display:flex;justify-content:space-between;padding:4px 8px;background:#445;font-size:12px", ...parts);

/** @param {HTMLElement[]} parts */
const corner = (...parts) =>
  styled("div", "position:absolute;top:2px;right:4px;display:flex;gap:6px;font-size:11px;color:#aab", ...parts);

/** @type {Record<string, (lines: string[], label: HTMLElement, copy: HTMLElement) => HTMLElement[]>} */
const RENDERINGS = {
  "hljs-table"(lines, label, copy) {
    const rows = lines.map((line, index) =>
      make(
        "tr",
        "",
        styled("td", `padding-right:10px;user-select:none;${NUMBER}`, String(index + 1)),
        make("td", "", ...tokens(line)),
      ),
    );
    return [
      bar(label, copy),
      listing([[styled("table", `${FONT};color:inherit;border-spacing:0`, make("tbody", "", ...rows))]]),
    ];
  },
  prism(lines, label, copy) {
    const numbers = lines.map(() => styled("span", `display:block;${COUNTER}`));
    const pre = listing(lines.map(tokens));
    pre.style.padding = "24px 8px 8px 32px";
    pre.firstElementChild?.append(
      marked(styled("span", "position:absolute;top:24px;left:6px", ...numbers), { "aria-hidden": true }),
    );
    return [pre, corner(label, copy)];
  },
  shiki(lines, label, copy) {
    copy.replaceChildren(icon("M2 2h9v2H4v7H2zM6 6h10v10H6z"));
    const pre = listing(lines.map((line) => [styled("span", COUNTER, ...tokens(line))]));
    pre.style.marginTop = "20px";
    return [corner(label, marked(copy, { title: words.copy })), pre];
  },
  // As react-markdown leaves it: the whole frame, with its bar, is inside an outer `pre`.
  "inline-numbers"(lines, label, copy) {
    const number = (/** @type {number} */ index) =>
      styled(
        "span",
        `display:inline-block;min-width:14px;padding-right:10px;user-select:none;${NUMBER}`,
        String(index + 1),
      );
    const code = listing(lines.map((line, index) => [number(index), ...tokens(line)]));
    return [styled("pre", "margin:0", bar(label, copy), code)];
  },
  "side-gutter"(lines, label, copy) {
    const gutter = lines.map((_, index) => make("div", "", String(index + 1)));
    const rows = lines.map((line) => make("div", "", ...(line ? tokens(line) : [make("br", "")])));
    return [
      styled(
        "div",
        `display:flex;gap:10px;padding:8px;${FONT}`,
        marked(styled("div", `padding-right:6px;border-right:1px solid #556;${NUMBER}`, ...gutter), {
          "aria-hidden": true,
        }),
        styled("div", "overflow-x:auto", ...rows),
      ),
      bar(label, copy),
    ];
  },
};

/** @param {string} fence */
export function codeBlock(fence) {
  const { language, lines } = listingOf(fence);
  const copy = pressable(
    styled("button", "border:0;background:none;color:inherit;font:inherit;cursor:pointer", words.copy),
    // A frame from another site may not use the clipboard.
    () => navigator.clipboard.writeText(lines.join("\n")).catch(() => {}),
  );
  const parts = RENDERINGS[situations.code.rendering](lines, make("span", "", language), copy);
  const frame = "position:relative;margin:6px 0;border-radius:6px;overflow:hidden;background:#223;color:#eee";
  return marked(styled("div", frame, ...parts), { dir: "ltr" });
}
