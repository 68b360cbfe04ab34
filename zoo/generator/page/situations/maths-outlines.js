// Draws a formula as paths with no text in them, as the SVG output of MathJax does.
import { make } from "../look.js";

/** Strokes in a cell that is 8 wide and 12 high. @type {Record<string, string>} */
const GLYPHS = {
  0: "M4 0C0 0 0 12 4 12S8 0 4 0",
  1: "M2 2l2-2v12M2 12h4",
  2: "M1 3C1-1 8-1 7 4L1 12h6",
  3: "M1 1C8-2 8 6 3 6c6 0 5 8-2 5",
  4: "M6 12V0L1 8h7",
  5: "M7 0H2L1 5c8-2 8 9 0 6",
  6: "M6 0C0 2 0 12 4 12s4-9-3-5",
  7: "M1 0h6L3 12",
  8: "M4 6C-1 3 2 0 4 0s5 3 0 6-2 6 0 6 5-3 0-6",
  9: "M2 12C8 10 8 0 4 0S0 9 7 5",
  x: "M1 4l6 8M7 4l-6 8",
  "=": "M1 5h6M1 8h6",
  "+": "M1 7h6M4 4v6",
};
const ADVANCE = 9;
const SMALL = 0.7;

/** @param {string} text @param {number} x @param {number} y */
const run = (text, x, y, scale = 1) =>
  `<g transform="translate(${x} ${y}) scale(${scale})">${[...text]
    .map(
      (glyph, index) =>
        `<path data-c="${glyph.charCodeAt(0).toString(16)}" transform="translate(${index * ADVANCE})" d="${GLYPHS[glyph]}"/>`,
    )
    .join("")}</g>`;

/** The term's paths and its width. @param {import("../markup.js").Term} term @returns {[string, number]} */
function shapeOf({ kind, a, b }) {
  const width = a.length * ADVANCE;
  if (kind === "atom") return [run(a, 0, 6), width];
  if (kind === "frac") return [`${run(a, 1, 1, SMALL)}<path d="M0 12h${width}"/>${run(b, 1, 15, SMALL)}`, width];
  if (kind === "sqrt") return [`<path d="M0 13l2-1 3 7 4-16h${width}"/>${run(a, ADVANCE, 6)}`, width + ADVANCE];
  return [run(a, 0, 6) + run(b, width, kind === "sup" ? 1 : 14, SMALL), width + b.length * ADVANCE * SMALL];
}

/** @param {import("../markup.js").Term[]} terms */
export function outlines(terms) {
  let [groups, x] = ["", 0];
  for (const [paths, width] of terms.map(shapeOf)) {
    groups += `<g transform="translate(${x})">${paths}</g>`;
    x += width + 3;
  }
  const holder = make("span", "");
  holder.innerHTML = `<svg role="img" width="${x}" height="25" fill="none" stroke="currentColor" style="vertical-align:-7px">${groups}</svg>`;
  return holder.children[0];
}
