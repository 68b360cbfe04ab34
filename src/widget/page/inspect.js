// Finds and describes elements by the selector or the words that a script gives.

const CLICKABLE = "button, a[href], [role=button], input, select, textarea";

/** @param {Element} element */
const isDrawn = (element) =>
  element.checkVisibility({ visibilityProperty: true }) && element.getBoundingClientRect().width > 0;

/** @param {Element} element */
function nodeFacts(element) {
  const isSecret = element instanceof HTMLInputElement && element.type === "password";
  const isToggle = element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type);
  const value = element instanceof HTMLSelectElement ? element.value : contentOf(element);
  const isShown = isDrawn(element);
  return {
    tag: element.localName,
    id: element.getAttribute("id"),
    classes: [...element.classList].slice(0, 12),
    role: element.role,
    title: element.getAttribute("title"),
    ariaLabel: element.ariaLabel,
    text: isShown ? visibleText(element, 160) : tidy(element.textContent, 160),
    rect: boxOf(element),
    visible: isShown,
    ...(isField(element) && { label: nameOf(element) || placeholderOf(element) }),
    ...(isField(element) && !isSecret && { value: value.slice(0, 160) }),
    ...(element instanceof HTMLInputElement && { type: element.type }),
    ...(element instanceof HTMLInputElement && element.type === "range" && { value }),
    ...(isToggle && { checked: element.checked }),
    ...(element.matches(":disabled, [aria-disabled=true]") && { disabled: true }),
  };
}

/** @typedef {"selector" | "anything" | "field" | "upload"} MatchBy */

/** Each way in which `target` may be meant, the likeliest first. @param {string} target @param {MatchBy} by */
function matchers(target, by) {
  const typed = by === "field";
  const wanted = tidy(target, 500).toLowerCase();
  const drawn = [...allElements()].filter((one) => isDrawn(one) || (by === "upload" && one.matches("[type=file]")));
  const controls = drawn.filter((one) =>
    typed ? isField(one) || one.matches("[type=range], [type=color]") : one.matches(`${CLICKABLE}, ${CONTROLS}`),
  );
  /** A button inside a link is one match. @param {Element[]} found */
  const innermostOf = (found) => {
    const outer = new Set(found.flatMap((one) => ancestry(one).slice(1)));
    return found.filter((one) => !outer.has(one));
  };
  /** @param {Element} element */
  const names = (element) => {
    const caption = element instanceof HTMLInputElement && !isField(element) ? element.value : "";
    return [visibleText(element, 500), nameOf(element), placeholderOf(element), caption].map((name) =>
      name.toLowerCase(),
    );
  };
  /** The innermost elements that show a text that fits. @param {(text: string) => boolean} fits */
  const texts = (fits) => {
    const holders = new Set(drawn.filter((element) => fits(tidy(element.textContent, 600).toLowerCase())));
    const innermost = [...holders].filter((element) => ![...element.children].some((child) => holders.has(child)));
    // The words of a hidden child are in its parent's content too.
    const shown = (/** @type {Element} */ element) =>
      tidy(element instanceof HTMLElement ? element.innerText : element.textContent, 600).toLowerCase();
    return typed ? [] : innermost.filter((element) => fits(shown(element)));
  };
  /** @param {Element} element */
  const isHiddenNamesake = (element) =>
    element.matches(CLICKABLE) &&
    !isDrawn(element) &&
    [tidy(element.textContent, 500), nameOf(element)].some((name) => name.toLowerCase() === wanted);
  return [
    () => innermostOf(controls.filter((element) => names(element).includes(wanted))),
    () => (isValidSelector(target) ? drawn.filter((element) => element.matches(target)) : []),
    () => texts((text) => text === wanted),
    () => innermostOf(controls.filter((element) => names(element).some((name) => name.includes(wanted)))),
    // A hidden control's exact name means that control, and not a sentence that mentions it.
    () => ([...allElements()].some(isHiddenNamesake) ? [] : texts((text) => text.includes(wanted))),
  ];
}

/** Empty for a long text, since a secret that is cut would escape redaction. @param {Element} element */
function shortText(element) {
  const text = visibleText(element, 200);
  return text.length > 100 ? "" : text;
}

/** The text around an element that tells it from its namesakes. @param {Element} element */
function rowTextOf(element) {
  const own = shortText(element);
  return ancestry(element)
    .slice(1, 4)
    .map(shortText)
    .find((text) => text && text !== own);
}

/** As `locate`, for an element that is known. @param {Node} node */
function locateOne(node) {
  const element = node instanceof Element ? node : node.parentElement;
  return element && isDrawn(element) ? { rank: 0, count: 1, nodes: [[idOf(element), nodeFacts(element)]] } : null;
}

/**
 * `rank` says how good the reading was, so that the host can compare frames.
 * @param {{ target: string, by: MatchBy, most: number }} request
 */
function locate({ target, by, most }) {
  const ways =
    by === "selector" ? [() => [...allElements()].filter((element) => element.matches(target))] : matchers(target, by);
  for (const [rank, way] of ways.entries()) {
    const found = way();
    const nodes = found
      .slice(0, most)
      .map((element) => [
        idOf(element),
        { ...nodeFacts(element), within: by !== "selector" && found.length > 1 ? rowTextOf(element) : undefined },
      ]);
    if (found.length) return { rank, count: found.length, nodes };
  }
  return null;
}

/** @param {number} most */
function overview(most) {
  const clickables = [...allElements()].filter((element) => element.matches(CLICKABLE));
  const shownFirst = [...clickables.filter(isDrawn), ...clickables.filter((element) => !isDrawn(element))];
  return {
    title: tidy(document.title, 200),
    activeElement: document.activeElement && nodeFacts(document.activeElement),
    clickableCount: clickables.length,
    clickables: shownFirst.slice(0, most).map(nodeFacts),
  };
}

/** What an element shows or holds; with no id, the whole document. @param {{ id: number | null, most: number }} request */
function readText({ id, most }) {
  const element = id === null ? document.body : byId(id);
  if (!element) return "";
  if (element instanceof HTMLInputElement && element.type === "password") return "";
  if (element instanceof HTMLSelectElement) return element.selectedOptions[0]?.text ?? "";
  return isField(element) ? contentOf(element).slice(0, most) : visibleText(element, most);
}

/** Brings the chosen element, or else the largest canvas, into view and gives its place in the document. @param {string | null} selector */
function pictureOf(selector) {
  /** @param {Element} element */
  const area = (element) => boxOf(element).width * boxOf(element).height;
  const candidates = [...allElements()].filter((element) => element.matches(selector ?? "canvas") && isDrawn(element));
  const [largest] = candidates.sort((one, other) => area(other) - area(one));
  if (!largest) return null;
  largest.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const { x, y, width, height } = boxOf(largest);
  const [left, top] = [Math.max(x, 0), Math.max(y, 0)];
  const size = [Math.min(x + width, innerWidth) - left, Math.min(y + height, innerHeight) - top];
  return size.every((side) => side > 0) ? [left + scrollX, top + scrollY, ...size] : null;
}

/** For how many milliseconds the document has not changed. */
const stillness = () => (document.readyState === "complete" ? performance.now() - changes.at : 0);

/** Whether an element has this marker as its tag or class, and whether any text has it. @param {string} marker */
function findMarker(marker) {
  const all = [...allElements()].filter((element) => !UNDRAWN.has(element.localName));
  const shows = (/** @type {Node} */ node) => node instanceof Text && node.data.includes(marker);
  return {
    is_element: all.some((element) => element.localName === marker || element.classList.contains(marker)),
    is_text: all.some((element) => !isField(element) && childrenOf(element).some(shows)),
  };
}
