// Lists what can be typed in and pressed in this frame.

/** @typedef {Partial<Record<"trigger" | "input" | "send" | "reply" | "busy", string | null>>} Selectors */
/** @typedef {{ overlay: number | null, pointer: boolean, clickable: boolean, cut: boolean }} Surroundings */

const MOST_CLICKABLES = 1500;
const NOT_TYPED_IN = /^(button|submit|reset|image|hidden|file|range|color)$/;

/** @param {Element} element */
function isField(element) {
  if (element instanceof HTMLInputElement) return !NOT_TYPED_IN.test(element.type);
  return element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement || isEditor(element);
}

/** The words that its author used for the element and its icon. @param {Element} element */
function authorWords(element) {
  const parts = [element, ...[...element.children].slice(0, 2)];
  return wordsIn(parts, ["id", "class", "name", "data-testid", "data-icon", "autocomplete", "part"], 300);
}

/** @param {Element[]} parts @param {string[]} names The attributes to read. @param {number} most */
function wordsIn(parts, names, most) {
  const words = parts.flatMap((part) => names.map((name) => part.getAttribute(name) ?? ""));
  return tidy(
    words
      .join(" ")
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .replace(/[^\p{L}]+/gu, " "),
    most,
  );
}

/** @param {Element} element */
function placeholderOf(element) {
  const names = ["placeholder", "data-placeholder", "aria-placeholder"];
  const parts = [element, ...(isEditor(element) ? element.querySelectorAll("[data-placeholder]") : [])];
  const written = parts.flatMap((part) => names.map((name) => part.getAttribute(name))).find(Boolean);
  if (written || !isEditor(element)) return tidy(written, 160);
  const drawn = getComputedStyle(element, "::before").content.match(/^"(.+)"$/)?.[1];
  return tidy(drawn ?? element.parentElement?.textContent, 160);
}

/** The smallest part of the page around a field that is more than the field's own row. @param {Element} field */
function panelOf(field) {
  const { height } = field.getBoundingClientRect();
  const line = ancestry(field);
  return line.find((ancestor) => ancestor.getBoundingClientRect().height > height + 150) ?? line[line.length - 1];
}

/** The nearest text around a field, which says what the field is for. @param {Element} field */
function captionOf(field) {
  const { height } = field.getBoundingClientRect();
  let caption = "";
  for (const ancestor of ancestry(field).slice(1, 12)) {
    if (ancestor === document.body && caption) break;
    if (caption.length > 30 || ancestor.getBoundingClientRect().height > height + 400) break;
    caption = visibleText(ancestor, 300);
  }
  return caption;
}

/** The same for any element. @param {number} id */
function captionAround(id) {
  const element = byId(id);
  return element ? captionOf(element) : "";
}

/** The words that the author used for the parts of the page around a field. @param {Element} field */
function containerWordsOf(field) {
  const line = ancestry(field).slice(1);
  const parts = line.slice(0, line.indexOf(panelOf(field)) + 2).filter((part) => !part.matches("body, html"));
  return wordsIn(parts, ["id", "class", "data-testid", "aria-label", "itemtype"], 1000);
}

/** The heading above a field. @param {Element} field */
function headingOf(field) {
  const { top, left, right } = field.getBoundingClientRect();
  const headings = [.../** @type {ParentNode} */ (field.getRootNode()).querySelectorAll("h1, h2, h3, h4, legend")];
  const above = headings.findLast((heading) => {
    const box = heading.getBoundingClientRect();
    return box.width > 0 && box.top <= top && box.left < right && box.right > left && top - box.bottom < 300;
  });
  return tidy(above?.textContent, 120);
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {Surroundings} around @param {Selectors} selectors */
function describe(element, style, around, selectors) {
  const form = element.closest("form");
  timeInPlace(element);
  return {
    id: idOf(element),
    ancestors: ancestry(element).slice(1).map(idOf),
    box: boxOf(element),
    name: nameOf(element),
    words: authorWords(element),
    disabled: isDisabled(element, style),
    overlay: around.overlay,
    form: form && idOf(form),
    matched_selectors: Object.entries(selectors).flatMap(([role, selector]) =>
      matchesSelector(element, selector) ? [role] : [],
    ),
  };
}

/** @param {Element} element */
function fieldFacts(element) {
  const form = element.closest("form");
  const isSearch = element.matches(
    "[type=search], [role=searchbox], [role=search] *, search *, [inputmode=search], form[action] input[name=q]",
  );
  return {
    kind: isSearch
      ? "search"
      : element instanceof HTMLInputElement
        ? element.type
        : isEditor(element)
          ? "editor"
          : element.localName,
    placeholder: placeholderOf(element),
    caption: captionOf(element),
    heading: headingOf(element),
    container_words: containerWordsOf(element),
    panel: idOf(panelOf(element)),
    readonly: element.matches("[readonly], [contenteditable=false]"),
    posts: Boolean(form?.getAttribute("action") || form?.getAttribute("method")),
  };
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function clickableFacts(element, style) {
  const link = element.closest("a[href]");
  const isInPage = /^(#|javascript:|$)/.test(link?.getAttribute("href") ?? "");
  const isButton = element instanceof HTMLButtonElement || element instanceof HTMLInputElement;
  return {
    text: element instanceof HTMLInputElement ? tidy(element.value, 120) : visibleText(element, 120),
    icon: iconOf(element),
    color: colorOf(element),
    round:
      parseFloat(style.borderTopLeftRadius) >=
      (style.borderTopLeftRadius.includes("%") ? 40 : element.clientHeight * 0.4),
    href: link instanceof HTMLAnchorElement && !isInPage ? link.href : null,
    submits: isButton && Boolean(element.form) && /^(submit|image)$/.test(element.type),
    expands: element.matches("[aria-expanded], [aria-haspopup]"),
    toggles: element.matches("[role=switch], [role=checkbox], [role=radio], [role=menuitemcheckbox]"),
  };
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {Surroundings} around */
function isClickable(element, style, around) {
  if (element.matches(CONTROLS) || element.matches("a[href], [role=link]")) return true;
  if (around.clickable || element.localName === "label") return false;
  const { width, height } = element.getBoundingClientRect();
  if (width * height > (innerWidth * innerHeight) / 3 && innerWidth > 400) return false;
  if (element.hasAttribute("onclick") || (style.cursor === "pointer" && !around.pointer)) return true;
  const floats = style.position === "fixed" && width >= 24 && width <= 320 && height >= 24 && height <= 120;
  return floats && style.pointerEvents !== "none" && (isBoxed(style) || element.matches("iframe, img, svg"));
}

/** Whether it can be brought into view. A closed drawer is often only moved past the edge. @param {Box} box @param {Surroundings} around */
function isReachable({ x, y, width, height }, around) {
  const isBeside = x + width <= 0 || x >= innerWidth;
  const overlay = byId(around.overlay)?.getBoundingClientRect();
  const isAway =
    overlay && (y + height <= 0 || y >= innerHeight) && (overlay.bottom <= 0 || overlay.top >= innerHeight - 60);
  return width > 3 && height > 3 && !isBeside && !isAway;
}

/** Whether it is mostly empty, as a list that waits for messages is. @param {Element} element @param {Box} box */
function hasRoom(element, box) {
  const children = childrenOf(element);
  if (element.matches("img, canvas, video, svg, iframe") || children.length > 12) return false;
  const heights = children.map((child) =>
    child instanceof Element ? child.scrollHeight : (child.textContent ?? "").trim().length / 3,
  );
  return heights.reduce((sum, height) => sum + height, 0) < box.height * 0.7;
}

/** @param {Selectors} selectors */
function survey(selectors, hasOffScreen = false) {
  /** @type {Record<"fields" | "clickables" | "message_areas" | "overlays", object[]>} */
  const found = { fields: [], clickables: [], message_areas: [], overlays: [] };

  /** @param {Element} element @param {Surroundings} outer */
  const visit = (element, outer) => {
    const style = getComputedStyle(element);
    if (isHidden(element, style)) return;
    const around = { ...outer, cut: isCutOff(element, style, outer.cut) };
    const box = boxOf(element);
    const isShown = !around.cut && style.visibility === "visible";
    const isDialog = element.matches("dialog[open], [role=dialog], [role=alertdialog]");
    if (isDialog || style.position === "fixed" || (style.position === "sticky" && around.overlay === null)) {
      around.overlay = idOf(element);
      if (isShown) found.overlays.push({ id: around.overlay, box, text: visibleText(element, 1200) });
    }
    if (isShown && (isReachable(box, around) || (hasOffScreen && box.width > 3 && box.height > 3))) {
      const isSelectedControl = matchesSelector(element, selectors.trigger) || matchesSelector(element, selectors.send);
      if (isField(element)) {
        found.fields.push({ ...describe(element, style, around, selectors), ...fieldFacts(element) });
        return;
      } else if (
        (isSelectedControl || isClickable(element, style, around)) &&
        found.clickables.length < MOST_CLICKABLES
      ) {
        found.clickables.push({ ...describe(element, style, around, selectors), ...clickableFacts(element, style) });
        around.clickable = element.matches(CONTROLS) || element.matches("a[href]");
      }
      const isDeclared = element.matches("[role=log], [role=feed], [aria-live=polite], [aria-live=assertive]");
      const isBlank = box.height >= 120 && hasRoom(element, box);
      if (box.width >= 150 && (isDeclared || ((scrolls(style) || isBlank) && box.height >= 60))) {
        found.message_areas.push({
          id: idOf(element),
          ancestors: ancestry(element).map(idOf),
          box,
          declared: isDeclared,
          scrolls: scrolls(style),
        });
      }
    }
    around.pointer = style.cursor === "pointer";
    if (element instanceof SVGElement) return;
    const isFolded = element instanceof HTMLDetailsElement && !element.open;
    for (const child of childrenOf(element)) {
      if (child instanceof Element && (!isFolded || child.localName === "summary")) visit(child, around);
    }
  };

  const page = document.documentElement;
  if (page) visit(page, { overlay: null, pointer: false, clickable: false, cut: false });
  return {
    ...found,
    url: location.href,
    title: tidy(document.title, 200),
    text: page ? visibleText(page, 3000) : "",
    root: page ? idOf(document.body ?? page) : 0,
    parsed: document.readyState !== "loading",
    viewport: { x: 0, y: 0, width: innerWidth, height: innerHeight },
  };
}

/** The same with what lies past the edge of the screen. @param {Selectors} selectors */
const surveyWithOffScreen = (selectors) => survey(selectors, true);

/** Where a frame's element is drawn, or null when it is not. @param {Element} owner */
function frameFacts(owner) {
  const line = ancestry(owner).reverse();
  let cut = false;
  let floats = false;
  for (const element of line) {
    const style = getComputedStyle(element);
    if (isHidden(element, style)) return null;
    cut = isCutOff(element, style, cut);
    floats ||= style.position === "fixed";
  }
  const box = boxOf(owner);
  const isAway = box.x + box.width <= 0 || box.x >= innerWidth || (floats && box.y >= innerHeight);
  if (cut || isAway || box.width < 8 || box.height < 8 || getComputedStyle(owner).visibility !== "visible") return null;
  return { box, floats, name: `${nameOf(owner)} ${authorWords(owner)}`.trim() };
}
