// Citation marks, which follow a word or a figure with no space.
import { make, marked, phrases, situations, styled } from "../look.js";

const SITES = ["teaguide.example", "Leaf Journal +2", "shop.example", "Brew Wiki"];

/** @param {HTMLElement} element @param {string} number */
const toSource = (element, number) => marked(element, { href: `/sources/${number}`, target: "_blank" });

/** @type {Record<string, (number: string) => Element>} */
const RENDERINGS = {
  "sup-link": (number) => styled("sup", "margin:0 1px", toSource(make("a", "", number), number)),
  chip: (number) =>
    styled(
      "span",
      "display:inline-block;width:16px;margin:0 2px;border-radius:50%;background:#ccd;font:10px/16px sans-serif;text-align:center;cursor:pointer",
      number,
    ),
  button: (number) =>
    marked(
      styled("button", "margin:0 2px;padding:0 4px;border:1px solid #99b;border-radius:4px;font-size:11px", number),
      { type: "button", "aria-label": `${phrases.source} ${number}` },
    ),
  "bracket-link": (number) =>
    toSource(styled("a", "font-size:.75em;color:#36c;text-decoration:none", `[${number}]`), number),
  "source-pill": (number) =>
    make(
      "span",
      "",
      toSource(
        styled(
          "a",
          "display:inline-flex;margin:0 3px;padding:1px 7px;border-radius:10px;background:#ddd;color:#555;font-size:10px;text-decoration:none",
          make("span", "", SITES[Number(number) - 1]),
        ),
        number,
      ),
    ),
};

/** @param {string} source Such as `[^1]`. */
export const citation = (source) => RENDERINGS[situations.citations.rendering](source[2]);
