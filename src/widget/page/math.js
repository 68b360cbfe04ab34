// Typeset mathematics as one line of plain text, such as 3/4 or 10^3.

/**
 * The MathML of a formula. Typesetters draw a copy whose parts are out of order, and keep the MathML beside it.
 * @param {Element} element
 */
function formulaOf(element) {
  if (element.localName === "math") return element;
  if (element.childElementCount !== 2) return undefined;
  const parts = [...element.children];
  const spoken = parts.find((part) => part.localName === "math" || part.firstElementChild?.localName === "math");
  if (!spoken || !parts.some((part) => part !== spoken && part.ariaHidden === "true")) return undefined;
  const formula = spoken.localName === "math" ? spoken : spoken.children[0];
  const hasOwnText = [element, spoken].some((holder) => holder !== formula && ownText(holder).trim());
  return hasOwnText || (spoken !== formula && spoken.childElementCount > 1) ? undefined : formula;
}

/** @param {string} text */
const grouped = (text) => (/^(-?[\d.,]+|\p{L}+|\([^()]*\)|.?)$/u.test(text) ? text : `(${text})`);

/** @param {Element} element @returns {string} */
function linear(element) {
  if (element.matches("annotation, annotation-xml, mphantom")) return "";
  if (!element.firstElementChild) {
    // The operators in this range are invisible.
    const text = (element.textContent ?? "").replace(/[\u2061-\u2064]/g, "").replace("−", "-");
    if (element.localName === "mspace") return " ";
    const isBetween = element.localName === "mo" && element.previousElementSibling?.localName !== "mo";
    const isSpaced = isBetween && element.previousElementSibling && /^[=<>≤≥≠≈±+×÷·⋅→-]$/.test(text);
    return isSpaced ? ` ${text} ` : text;
  }
  const parts = [...element.children].map(linear);
  const [first = "", second = "", third = ""] = parts.map((part) => grouped(part.trim()));
  switch (element.localName) {
    case "mfrac":
      // A whole number before it must not run into its numerator.
      return `${element.previousElementSibling?.localName === "mn" ? " " : ""}${first}/${second}`;
    case "msup":
      return /^[°′″∘]+$/.test(second) ? parts[0] + second.replace("∘", "°") : `${parts[0]}^${second}`;
    case "msub":
    case "munder":
      return `${parts[0]}_${second}`;
    case "msubsup":
    case "munderover":
      return `${parts[0]}_${second}^${third}`;
    case "msqrt":
      return `√${grouped(parts.join("").trim())}`;
    case "mroot":
      return `${first}^(1/${second})`;
    case "mtr":
      return parts.join(", ");
    case "mtable":
      return parts.join("; ");
    default:
      return parts.join("");
  }
}

/**
 * A raised or lowered text as it is written after `before` with no typesetting. Null for the number of a footnote.
 * @param {string} text @param {string} before @param {boolean} isRaised
 */
function scripted(text, before, isRaised) {
  if (!isRaised) return /(^|[^\p{L}])\p{Ll}$/u.test(before) ? `_${grouped(text)}` : text;
  if (!/^[-−+]?(\d+([.,]\d+)?|[a-z])([-−+]\w)?$/.test(text)) return text;
  if (/\p{Sc}\s?\d[\d,]*$/u.test(before) && /^\d\d$/.test(text)) return `.${text}`;
  if (/(^|[\d\s/])([ckm]?m|ft|in|yd|mi)$/.test(before) && /^[23]$/.test(text)) return text;
  if (/([\d)]|(^|[^\p{L}])\p{L}{1,2})$/u.test(before)) {
    return /^[eoa]$/.test(text) ? text : `^${grouped(text.replace("−", "-"))}`;
  }
  return /\d/.test(text) ? null : text;
}
