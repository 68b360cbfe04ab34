// Turns the bot's markup into elements. Markup that has not arrived in full is shown as it is.
import { make, marked, traits } from "./look.js";
import { CITATION, FENCE, FORMULA, halvesOf, LINK, PICTURE } from "./markup.js";
import { citation } from "./situations/citations.js";
import { codeBlock } from "./situations/code.js";
import { formula } from "./situations/maths.js";
import { picture } from "./situations/picture.js";

/** @param {string} source */
function link(source) {
  const [label, href] = halvesOf(source);
  return marked(make("a", "", label), { href, target: "_blank" });
}

/** @type {[RegExp, (source: string) => Element][]} */
const INLINE = [
  [CITATION, citation],
  [PICTURE, picture],
  [LINK, link],
  [FORMULA, formula],
];
const ANY_INLINE = new RegExp(`(${INLINE.map(([pattern]) => pattern.source).join("|")})`);

/** @param {string} text @param {(words: string) => (Node | string)[]} drawWords */
const withMarkup = (text, drawWords) =>
  text
    .split(ANY_INLINE)
    .flatMap((part, index) =>
      index % 2 ? (INLINE.find(([pattern]) => part.match(pattern))?.[1](part) ?? []) : drawWords(part),
    );

/** @param {string} text */
function inlineParts(text) {
  const spans = (/** @type {string} */ part) =>
    traits.typewriter === "word-spans"
      ? (part.match(/\s*\S+\s*|\s+/g) ?? []).map((word) => make("span", "", word))
      : [part];
  return text.split("**").flatMap((part, index) => (index % 2 ? [make("strong", "", part)] : withMarkup(part, spans)));
}

/** @param {string} block */
const paragraphOrList = (block) =>
  block.startsWith("- ")
    ? make("ul", "", ...block.split("\n").map((item) => make("li", "", ...inlineParts(item.slice(2)))))
    : make("p", "", ...inlineParts(block));

/** @param {string} text */
export function blocks(text) {
  // A listing may hold an empty line, so listings are taken out before paragraphs are split.
  return text
    .split(new RegExp(`\\n*(${FENCE.source})\\n*`))
    .flatMap((part, index) => (index % 2 ? [codeBlock(part)] : part ? part.split("\n\n").map(paragraphOrList) : []));
}

/** The author's name and the first words share one text node. @param {string} name @param {string} text */
export function prefixed(name, text) {
  const first = `${name}: ${text.split("\n\n")[0].replaceAll("**", "")}`;
  return [make("p", "", ...withMarkup(first, (words) => [words])), ...blocks(text).slice(1)];
}
