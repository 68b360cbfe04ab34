// The markup in which the bot writes, and the plain text that it stands for. The scorer uses this file too.

export const FENCE = /```\w+\n[^]*?\n```/g;
export const FORMULA = /\\[([].*?\\[)\]]/g;
export const CITATION = /\[\^\d\]/g;
export const PICTURE = /!\[[^\]]+\]\([^)]+\)/g;
export const LINK = /\[[^\]^]+\]\([^)]+\)/g;

/** @typedef {{ kind: "atom" | "frac" | "sqrt" | "sup" | "sub", a: string, b: string }} Term */

/** Reads a little TeX, which does not nest. @param {string} formula @returns {Term[]} */
export function termsOf(formula) {
  const pattern = /\\(frac|sqrt)\{(\w+)\}(?:\{(\w+)\})?|(\w+)([_^])\{(\w+)\}|\w+|\S/g;
  return [...formula.slice(2, -2).matchAll(pattern)].map(([atom, command, a, b, base, mark, script]) => {
    if (command) return { kind: command === "frac" ? "frac" : "sqrt", a, b };
    return mark ? { kind: mark === "^" ? "sup" : "sub", a: base, b: script } : { kind: "atom", a: atom, b: "" };
  });
}

/** @param {Term} term */
const spelled = ({ kind, a, b }) =>
  ({ atom: a, frac: `${a}/${b}`, sqrt: `√${a}`, sup: `${a}^${b}`, sub: `${a}_${b}` })[kind];

/** @param {string} fence */
export function listingOf(fence) {
  const [language, ...lines] = fence.slice(3, -4).split("\n");
  return { language, lines };
}

/** The words and the address of a link or a picture. @param {string} link */
export const halvesOf = (link) => link.slice(link.indexOf("[") + 1, -1).split("](");

/** @param {string} source */
export const plainText = (source) =>
  source
    .replace(CITATION, "")
    .replace(PICTURE, (picture) => halvesOf(picture)[0])
    .replace(LINK, (link) => halvesOf(link)[0])
    .replace(FORMULA, (formula) => termsOf(formula).map(spelled).join(" "))
    .replace(FENCE, (fence) => listingOf(fence).lines.join("\n"));
