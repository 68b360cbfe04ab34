// What is drawn in a sentence or beside it, and adds no words to it or adds them in another way.

const NUMBERED = /^[[(【]?\^?(\d{1,3}([,–-]\s?\d{1,3})*|[*†‡]+)[\])】]?$|^\[[a-z]\]$/;
const PRESSABLE = "a, button, [role=button], [role=link], [tabindex]";
/** A mark's letters are at most this large, beside those of its sentence. */
const SMALLER = 0.86;
/** An avatar or an icon is smaller than this in both directions. */
const SMALLEST_PICTURE = 80;

/** 1 above the line, -1 below it, and otherwise 0. @param {CSSStyleDeclaration} style */
function shiftOf(style) {
  const offset = style.position === "relative" ? -parseFloat(style.top) : parseFloat(style.verticalAlign);
  return style.verticalAlign === "super" || offset > 2 ? 1 : style.verticalAlign === "sub" || offset < -2 ? -1 : 0;
}

/**
 * Whether it points to a source, as a footnote's number or a small label with a site's name does.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {number} size That of the sentence's letters.
 */
function isCitation(element, style, size) {
  const text = (element.textContent ?? "").trim();
  if (element.role === "doc-noteref") return true;
  if (!text || text.length > 48 || element.closest("code, kbd") || element.querySelector("code")) return false;
  const isSmall = parseFloat(style.fontSize) <= size * SMALLER;
  const isPressable = style.cursor === "pointer" || element.matches(PRESSABLE) || element.querySelector(PRESSABLE);
  if (text.split(/(?<=[\]】])\s*/).every((mark) => NUMBERED.test(mark))) {
    const signs = [isPressable || isBoxed(style), isSmall || shiftOf(style) > 0, /^[[【]/.test(text)];
    return signs.filter(Boolean).length > 1;
  }
  const namesSource = element.matches("a[href]") || element.querySelector("a[href]") || /\w\.\w\w|\+\d+$/.test(text);
  const isRound = parseFloat(style.borderTopLeftRadius) > 0;
  return isSmall && isBoxed(style) && Boolean(isPressable ? namesSource : namesSource && isRound);
}

/** What a picture of some size shows, unless the text beside it says so too. @param {Element} element */
function descriptionOf(element) {
  const { width, height } = element.getBoundingClientRect();
  const label = element.role === "img" ? element.ariaLabel : null;
  const text = tidy(element.getAttribute("alt") ?? label ?? element.querySelector(":scope > title")?.textContent, 1000);
  const isLarge = Math.max(width, height) >= SMALLEST_PICTURE && Math.min(width, height) > 40;
  const isRepeated = ancestry(element)
    .slice(1, 3)
    .some((around) => around.childElementCount < 8 && visibleText(around, 2000).includes(text));
  return isLarge && !isRepeated && !/^\S+\.(png|jpe?g|gif|webp|svg)$/i.test(text) ? text : "";
}
