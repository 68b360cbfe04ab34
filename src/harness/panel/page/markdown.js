// Draws the Markdown that models write. It has no links, images or HTML, which could carry data away.

import { make } from "./elements.js";

const FENCE = /^[ \t]*(`{3,})[^`\n]*\n([^]*?)(?:^[ \t]*\1`*[ \t]*$|$(?![^]))/gm;
/** A star inside a word or a sum is no emphasis. */
const SPAN = /(`[^`]+`|\*\*[^*]+\*\*|(?<![\w*])\*[^*\s](?:[^*]*[^*\s])?\*(?![\w*]))/;
const BLOCK = /^(\s*)(?:(#{1,6}) +|([-*+]|\d+[.)]) +|(> ?))?([^]*)$/;
const TABLE_RULE = /^[\s|:-]*\|[\s|:-]*$/;

/** @param {string} line @returns {(HTMLElement | string)[]} */
function inline(line) {
  return line.split(SPAN).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith("`")) return make("code", "", part.slice(1, -1));
    return part.startsWith("**") ? make("strong", "", ...inline(part.slice(2, -2))) : make("em", "", part.slice(1, -1));
  });
}

/** @param {string} line */
function block(line) {
  if (/^\s*([-*_])\1{2,}\s*$/.test(line)) return make("hr", "");
  const [, indent, heading, mark, quote, rest] = BLOCK.exec(line) ?? [];
  const element = make(heading ? "h3" : quote ? "blockquote" : "p", mark ? "item" : "", ...inline(rest));
  if (mark) element.dataset.mark = mark.length > 1 ? mark : "•";
  element.classList.toggle("nested", Boolean(mark && indent.length > 1));
  return element;
}

/** @param {"th" | "td"} tag @param {string} line */
function row(tag, line) {
  const cells = line
    .trim()
    .replace(/^\||\|$/g, "")
    .split(/(?<!\\)\|/);
  return make("tr", "", ...cells.map((cell) => make(tag, "", ...inline(cell.trim().replaceAll("\\|", "|")))));
}

/** @param {string} text */
function prose(text) {
  const lines = text.split("\n");
  /** @type {HTMLElement[]} */
  const drawn = [];
  for (let at = 0; at < lines.length; at += 1) {
    if (lines[at].includes("|") && TABLE_RULE.test(lines[at + 1] ?? "") && lines[at + 1].includes("-")) {
      const table = make("table", "", row("th", lines[at]));
      for (at += 1; lines[at + 1]?.includes("|"); at += 1) table.append(row("td", lines[at + 1]));
      drawn.push(table);
    } else if (lines[at].trim()) {
      drawn.push(block(lines[at]));
    }
  }
  return drawn;
}

/** @param {string} text */
export function markdown(text) {
  /** @param {string} part @param {number} index @returns {HTMLElement[]} */
  const drawn = (part, index) => {
    if (index % 3 === 1) return [];
    return index % 3 === 2 ? [make("pre", "", part.trimEnd())] : prose(part);
  };
  return text.split(FENCE).flatMap(drawn);
}
