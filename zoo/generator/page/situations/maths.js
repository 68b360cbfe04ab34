// Typeset mathematics, with the structure that KaTeX, MathJax 3, a browser or a plain editor gives it.
import { make, marked, situations, styled } from "../look.js";
import { termsOf } from "../markup.js";
import { outlines } from "./maths-outlines.js";

/** @typedef {import("../markup.js").Term} Term */

const CLIPPED = "position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(1px,1px,1px,1px)";
const SERIF = "font:1.1em serif;white-space:nowrap";
const ZERO_WIDTH = "\u200b";

/** @param {string} text */
const tagOf = (text) => (/\d/.test(text) ? "mn" : /\w/.test(text) ? "mi" : "mo");

/** @param {Term[]} terms @param {string} [tex] The source, which KaTeX keeps as an annotation. */
function mathml(terms, tex) {
  const leaf = (/** @type {string} */ text) => (text ? `<${tagOf(text)}>${text}</${tagOf(text)}>` : "");
  const row = terms
    .map(({ kind, a, b }) => (kind === "atom" ? leaf(a) : `<m${kind}>${leaf(a)}${leaf(b)}</m${kind}>`))
    .join("");
  const holder = make("span", "");
  holder.innerHTML = `<math>${tex ? `<semantics><mrow>${row}</mrow><annotation encoding="application/x-tex">${tex}</annotation></semantics>` : row}</math>`;
  return holder.children[0];
}

/** KaTeX stacks from the bottom, so a denominator comes first. @param {Term} term */
function katexTerm({ kind, a, b }) {
  const plain = (/** @type {string} */ text) =>
    styled("span", { mn: "font-style:normal", mi: "font-style:italic", mo: "margin:0 .25em" }[tagOf(text)], text);
  const strut = styled("span", "font-size:1px", ZERO_WIDTH);
  if (kind === "atom") return plain(a);
  if (kind === "frac") {
    const stack = "display:inline-flex;flex-direction:column-reverse;vertical-align:middle;font-size:.75em";
    return make("span", "", styled("span", stack, plain(b), styled("span", "border-top:1px solid"), plain(a)), strut);
  }
  if (kind === "sqrt") {
    const sign = make("span", "");
    sign.innerHTML =
      '<svg width="10" height="16" style="vertical-align:-2px"><path d="M0 10l2-1 3 6 5-15" fill="none" stroke="currentColor"/></svg>';
    return make("span", "", sign, styled("span", "border-top:1px solid", plain(a)), strut);
  }
  const script = styled("span", `position:relative;top:${kind === "sup" ? -0.6 : 0.3}em;font-size:.7em`, plain(b));
  return make("span", "", plain(a), script, kind === "sub" && strut);
}

/** MathJax's HTML holds no text: a style rule draws each character. @param {Term} term */
function chtmlTerm({ kind, a, b }) {
  const leaf = (/** @type {string} */ text) =>
    styled(
      `mjx-${tagOf(text)}`,
      `margin:0 ${tagOf(text) === "mo" ? 0.25 : 0}em`,
      ...[...text].map((glyph) => styled("mjx-c", `&::before{content:"${glyph}"}`)),
    );
  if (kind === "atom") return leaf(a);
  if (kind === "sqrt")
    return make(
      "mjx-msqrt",
      "",
      make("mjx-surd", "", styled("mjx-c", '&::before{content:"√"}')),
      styled("mjx-box", "border-top:1px solid", leaf(a)),
    );
  if (kind === "frac")
    return styled(
      "mjx-mfrac",
      "display:inline-block;vertical-align:middle;font-size:.75em",
      styled("mjx-num", "display:block", leaf(a)),
      styled("mjx-den", "display:block;border-top:1px solid", leaf(b)),
    );
  return make(
    `mjx-m${kind}`,
    "",
    leaf(a),
    styled("mjx-script", `vertical-align:${kind === "sup" ? 0.6 : -0.3}em;font-size:.7em`, leaf(b)),
  );
}

/** @param {string} jax @param {Element} drawing @param {Term[]} terms */
const mathjax = (jax, drawing, terms) =>
  marked(
    styled(
      "mjx-container",
      `position:relative;${SERIF}`,
      marked(drawing, { "aria-hidden": true }),
      marked(styled("mjx-assistive-mml", `${CLIPPED};user-select:none`, mathml(terms)), { unselectable: "on" }),
    ),
    { jax },
  );

/** @param {Term} term */
function editorTerm({ kind, a, b }) {
  if (kind === "atom") return [tagOf(a) === "mo" ? ` ${a} ` : a];
  if (kind === "frac") return [`${a}/${b}`];
  if (kind === "sqrt") return ["√", styled("span", "text-decoration:overline", a)];
  return [tagOf(a) === "mi" ? make("i", "", a) : a, make(kind, "", b)];
}

/** @type {Record<string, (terms: Term[], tex: string) => Element>} */
const RENDERINGS = {
  katex: (terms, tex) =>
    styled(
      "span",
      `position:relative;${SERIF}`,
      styled("span", CLIPPED, mathml(terms, tex)),
      marked(make("span", "", ...terms.map(katexTerm)), { "aria-hidden": true }),
    ),
  "mathjax-chtml": (terms) => mathjax("CHTML", make("mjx-math", "", ...terms.map(chtmlTerm)), terms),
  "mathjax-svg": (terms) => mathjax("SVG", outlines(terms), terms),
  mathml: (terms) => mathml(terms),
  "sup-sub": (terms) => styled("span", SERIF, ...terms.flatMap(editorTerm)),
};

/** @param {string} source */
export function formula(source) {
  const drawn = marked(RENDERINGS[situations.maths.rendering](termsOf(source), source.slice(2, -2)), { dir: "ltr" });
  return source.startsWith("\\[") ? styled("span", "display:block;margin:8px 0;text-align:center", drawn) : drawn;
}
