// A block of code as it would be copied: with its indentation, and without its line numbers and its caption.

/** @param {CSSStyleDeclaration} style */
const isMonospaced = (style) => /mono|courier|consol|menlo/i.test(style.fontFamily);

/** @param {Element} element @param {CSSStyleDeclaration} style */
function isCodeBlock(element, style) {
  const gutter = element.previousElementSibling;
  if (element.localName !== "code") {
    if (!gutter || !isMonospaced(style) || element.querySelector("code")) return false;
    return /^\s*1\s*2/.test(gutter.textContent ?? "") && isLineNumber(gutter, getComputedStyle(gutter));
  }
  return Boolean(element.closest("pre")) || (/^(pre|break)/.test(style.whiteSpace) && style.display === "block");
}

/** One number at the start of a line of code, or all of them in a column beside it. @param {Element} element @param {CSSStyleDeclaration} style */
function isLineNumber(element, style) {
  const parent = element.parentElement;
  if (!parent || element.childElementCount > 5000 || !isMonospaced(style)) return false;
  if (!(element instanceof HTMLElement) || !/^[\d\s]*\d[\d\s.|:]*$/.test(element.textContent ?? "")) return false;
  if (style.userSelect === "none" && getComputedStyle(parent).userSelect !== "none") return true;
  if (style.display === "inline" || element.previousElementSibling || !element.nextSibling) return false;
  const numbers = element.innerText.match(/\d+/g)?.map(Number) ?? [];
  if (numbers.length > 1) return numbers.every((number, index) => number === index + 1);
  const lines = [...(parent.parentElement?.children ?? [])];
  return numbers[0] === lines.indexOf(parent) + 1 || (numbers[0] === 1 && Boolean(parent.querySelector("code, pre")));
}

/** @param {Element} block */
function codeOf(block) {
  let code = "";
  /** @param {Element} parent */
  const collect = (parent) => {
    for (const child of childrenOf(parent)) {
      if (child instanceof Text) code += child.data;
      if (!(child instanceof Element) || code.length > MOST_TEXT) continue;
      const style = getComputedStyle(child);
      if (child.localName === "br") code += "\n";
      if (isHidden(child, style) || child.matches(CONTROLS) || isLineNumber(child, style)) continue;
      collect(child);
      const isBesideOthers = /flex|grid/.test(getComputedStyle(parent).display) && parent !== block;
      const endsLine = !isBesideOthers && /^(block|flex|grid|table-row|list-item)$/.test(style.display);
      const next = child.nextSibling instanceof Text ? child.nextSibling.data : "";
      const hasBreak = next.startsWith("\n") || (code.endsWith("\n") && child.querySelector("br, div"));
      if (endsLine && !hasBreak && !child.textContent?.endsWith("\n")) code += "\n";
    }
  };
  collect(block);
  return code.replace(UNREADABLE, "").replace(/\u00a0/g, " ");
}

/** The one word over a block of code that names its language or its file. @param {Element} element */
function isCodeCaption(element) {
  if (!element.matches("div, span, small, label, figcaption, header") || element.closest("code, p, li > span")) {
    return false;
  }
  const word = ownText(element).trim();
  if (!/^[\w#+./-]{0,39}[\w#+]$/.test(word)) return false;
  for (const frame of ancestry(element).slice(1, 4)) {
    if (ownText(frame).trim() || frame.querySelector("p, li, h1, h2, h3, h4")) return false;
    const besideNumbers = () =>
      [...frame.querySelectorAll("div + div")].slice(0, 400).find((div) => isCodeBlock(div, getComputedStyle(div)));
    const mayBeFrame = frame.childElementCount < 5 && frame.querySelector("button");
    const block = frame.querySelector("code") ?? frame.querySelector("pre") ?? (mayBeFrame && besideNumbers());
    if (!block) continue;
    const isBlock = Boolean(block.closest("pre")) || isCodeBlock(block, getComputedStyle(block));
    return isBlock && !block.contains(element);
  }
  return false;
}
