// Reports the boxes that cut an element off, and how far a person can scroll each.

/** @typedef {{ from: number, to: number }} Span */
/** @typedef {{ shown: Span, content: Span }} Clip `content` is what scrolling can bring into `shown`. */

/** @param {CSSStyleDeclaration} style */
const holdsFixed = (style) =>
  [style.transform, style.translate, style.scale, style.filter, style.perspective].some((value) => value !== "none") ||
  /paint|layout|strict|content/.test(style.contain) ||
  /transform|filter/.test(style.willChange);

/**
 * @param {string} overflow @param {number} start @param {number} size
 * @param {number} scrolled It is negative where scrolling starts at the far end. @param {number} length
 * @param {boolean} isReversed
 * @returns {Clip[]}
 */
function clipOn(overflow, start, size, scrolled, length, isReversed) {
  if (overflow === "visible") return [];
  const shown = { from: start, to: start + size };
  const from = start - scrolled - (isReversed || scrolled < 0 ? length - size : 0);
  return [{ shown, content: /auto|scroll/.test(overflow) ? { from, to: from + length } : shown }];
}

/** The clips around an element on each axis, from the innermost to the frame's viewport. @param {Element} element */
function clipsAround(element) {
  const [page, across, down] = [document.documentElement, /** @type {Clip[]} */ ([]), /** @type {Clip[]} */ ([])];
  // The viewport takes its overflow from the root or, if that has none, from the body.
  const lender = getComputedStyle(page).overflow === "visible" ? (document.body ?? page) : page;
  let { position } = getComputedStyle(element);
  for (const part of ancestry(element).slice(1)) {
    const style = getComputedStyle(part);
    const escapes = position === "fixed" || (position === "absolute" && style.position === "static");
    if (style.display === "contents" || (escapes && !holdsFixed(style))) continue;
    position = style.position;
    if (part === lender || part === page || style.display === "inline") continue;
    const { x, y, width, height } = part.getBoundingClientRect();
    const isFromRight = style.direction === "rtl" || style.flexDirection === "row-reverse";
    const isFromBottom = style.flexDirection === "column-reverse";
    across.push(...clipOn(style.overflowX, x, width, part.scrollLeft, Math.max(part.scrollWidth, width), isFromRight));
    down.push(...clipOn(style.overflowY, y, height, part.scrollTop, Math.max(part.scrollHeight, height), isFromBottom));
  }
  const { overflowX, overflowY, direction } = getComputedStyle(lender);
  const scrolling = (/** @type {string} */ overflow) =>
    position === "fixed" ? "hidden" : overflow.replace("visible", "auto");
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? page;
  const [width, height] = [Math.max(scrollWidth, innerWidth), Math.max(scrollHeight, innerHeight)];
  // A phone shows a wide page by panning within the viewport, which `scrollX` counts and an element's box does not.
  const [left, top] = [scrollX - (visualViewport?.offsetLeft ?? 0), scrollY - (visualViewport?.offsetTop ?? 0)];
  across.push(...clipOn(scrolling(overflowX), 0, innerWidth, left, width, direction === "rtl"));
  down.push(...clipOn(scrolling(overflowY), 0, innerHeight, top, height, false));
  return { across, down };
}

/** An element's box, or that of a frame, with its clips. @param {Element} element */
const placeOf = (element) => ({ box: boxOf(element), ...clipsAround(element) });

/** The same by its id. @param {{ id: number, text: boolean }} request With `text`, the box is that of its own text. */
function clipsOf({ id, text }) {
  const element = byId(id);
  if (!element) return null;
  if (!text) return placeOf(element);
  const runs = childrenOf(element).filter((child) => child instanceof Text && child.data.trim());
  if (!runs.length) return null;
  const range = new Range();
  range.setStartBefore(runs[0]);
  range.setEndAfter(runs[runs.length - 1]);
  return { ...placeOf(element), box: boxOf(range) };
}
