// What a person can tell about one element by looking at it.

const UNDRAWN = new Set(["script", "style", "template", "noscript", "link", "meta", "title", "head", "option"]);
const CONTROLS =
  "button, summary, select, input, textarea, [role=button], [role=menuitem], [role=option], [role=tab], " +
  "[role=radio], [role=checkbox], [role=switch], [role=textbox]";
const ICON_FONT = /icon|symbols|awesome|glyph/i;
/** Icon fonts draw from the private use area; the rest take no room. */
const UNREADABLE = /[\ue000-\uf8ff\u200b\u2060\ufeff\u00ad\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;

/** Whether nothing inside the element can be seen. @param {Element} element @param {CSSStyleDeclaration} style */
function isHidden(element, style) {
  if (UNDRAWN.has(element.localName) || style.display === "none" || style.contentVisibility === "hidden") return true;
  if (Number(style.opacity) < 0.05 && !element.getAnimations().some((motion) => motion.playState === "running")) {
    return true;
  }
  if (/^inset\((50|100)%/.test(style.clipPath) || /^matrix\((0, 0, 0, |\S+, 0, 0, 0,)/.test(style.transform))
    return true;
  if (style.position !== "absolute" && style.position !== "fixed") return false;
  const clip = style.clip.match(/-?[\d.]+/g)?.map(Number);
  if (clip?.length === 4 && (clip[1] - clip[3] <= 1 || clip[2] - clip[0] <= 1)) return true;
  const { right, left } = element.getBoundingClientRect();
  return (
    right + scrollX < -500 || left > innerWidth + 2000 || (parseFloat(style.top) <= -999 && !hasRoomAbove(element))
  );
}

/** Virtual lists place rows at negative offsets inside a tall parent. @param {Element} element */
function hasRoomAbove(element) {
  const parent = element.parentElement?.getBoundingClientRect();
  return Boolean(parent && element.getBoundingClientRect().bottom > parent.top);
}

/**
 * Whether the element's content is cut to nothing. Fixed descendants escape that, so it is passed down.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {boolean} inherited
 */
function isCutOff(element, style, inherited) {
  if (inherited && style.position !== "fixed") return true;
  if (style.overflow === "visible" || style.display === "inline" || style.display === "contents") return false;
  if (element === document.body || element === document.documentElement) return false;
  return (
    (style.overflowX !== "visible" && element.clientWidth <= 1) ||
    (style.overflowY !== "visible" && element.clientHeight <= 1)
  );
}

/** @param {string} color */
const isClear = (color) => /^rgba\(.*, 0\)$|\/ 0\)$|^transparent$/.test(color);

/** Whether text directly inside an element of this style can be read. @param {CSSStyleDeclaration} style */
function showsText(style) {
  const isInvisible = isClear(style.color) && !style.backgroundClip.includes("text");
  const isDrawn =
    style.visibility === "visible" && parseFloat(style.fontSize) > 2 && !(parseFloat(style.textIndent) < -900);
  return isDrawn && !isInvisible && !ICON_FONT.test(style.fontFamily.split(",")[0]);
}

/** Whether it has a background or an outline of its own. @param {CSSStyleDeclaration} style */
function isBoxed(style) {
  const hasBorder = parseFloat(style.borderTopWidth) > 0 && !isClear(style.borderTopColor);
  return hasBorder || !isClear(style.backgroundColor) || style.backgroundImage !== "none" || style.boxShadow !== "none";
}

/** @param {CSSStyleDeclaration} style */
const scrolls = (style) => style.overflowY === "auto" || style.overflowY === "scroll";

/** @param {Element} element @returns {element is HTMLElement} */
function isEditor(element) {
  const setting = element.getAttribute("contenteditable");
  return setting !== null && (setting !== "false" || element.role === "textbox");
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function isDisabled(element, style) {
  const isMarked = element.matches(":disabled, [aria-disabled=true], [inert], [inert] *");
  return isMarked || style.pointerEvents === "none" || style.cursor === "not-allowed";
}

/** The text that can be seen inside an element. @param {Element} element @param {number} most */
function visibleText(element, most) {
  let text = "";
  /** @param {Element} parent */
  const collect = (parent) => {
    const style = getComputedStyle(parent);
    if (isHidden(parent, style) || isCutOff(parent, style, false) || parent.localName === "textarea") return;
    const gap = style.display === "inline" ? "" : " ";
    text += gap;
    for (const child of childrenOf(parent)) {
      if (text.length > most * 4) break;
      if (child instanceof Text && showsText(style)) text += child.data.replace(/\s+/g, " ");
      if (child instanceof Element) collect(child);
    }
    text += gap;
  };
  collect(element);
  return tidy(text.replace(UNREADABLE, ""), most);
}

/** What a screen reader or a tooltip calls the element. @param {Element} element */
function nameOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const labelIds = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const labels = "labels" in element && element.labels instanceof NodeList ? [...element.labels] : [];
  const inner = element.querySelector("[aria-label], [alt], [title], svg > title");
  const names = [
    element.getAttribute("aria-label"),
    [...labelIds.map((id) => root.getElementById(id)), ...labels].map((label) => label?.textContent).join(" "),
    element.getAttribute("title"),
    element.getAttribute("alt"),
    inner &&
      (inner.getAttribute("aria-label") ??
        inner.getAttribute("alt") ??
        inner.getAttribute("title") ??
        inner.textContent),
    element.matches("button, [role=button]") && !isEditor(element) ? element.textContent : "",
  ];
  return names.map((name) => tidy(name, 120)).find(Boolean) ?? "";
}

/** A short hash of an icon's drawing, which changes when the icon does. @param {Element} element */
function iconOf(element) {
  const parts = [
    element,
    ...(rootOf(element) ?? element).querySelectorAll("path, rect, circle, use, img, line, polygon"),
  ];
  const drawing = parts.slice(0, 6).map((part) => {
    const source = ["d", "href", "src", "points"].map((name) => part.getAttribute(name)).find(Boolean);
    return part.localName + (source ?? "").slice(-60);
  });
  let hash = 0;
  for (const character of drawing.join()) hash = (hash * 31 + character.charCodeAt(0)) | 0;
  return hash.toString(36);
}

/** @type {OffscreenCanvasRenderingContext2D | null | undefined} */
let palette;

/** The main colour of a control as red, green and blue. @param {Element} element */
function colorOf(element) {
  const area = element.clientWidth * element.clientHeight;
  for (const part of [element, ...(rootOf(element) ?? element).querySelectorAll("*")].slice(0, 8)) {
    const style = getComputedStyle(part);
    const gradient = style.backgroundImage.match(/(rgb|okl[a-z]+|color)a?\([^)]*\)/)?.[0];
    const isShape = part instanceof SVGGeometryElement && /^rgb/.test(style.fill);
    const color = isShape ? style.fill : isClear(style.backgroundColor) ? gradient : style.backgroundColor;
    if (!color || (!isShape && part.clientWidth * part.clientHeight < area / 3)) continue;
    // Drawing it turns any colour notation into bytes.
    palette ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    if (!palette) return null;
    palette.clearRect(0, 0, 1, 1);
    palette.fillStyle = color;
    palette.fillRect(0, 0, 1, 1);
    return [...palette.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  }
  return null;
}
