// Prepares elements for real input, which the host then sends.

/** @param {Element} element */
function contentOf(element) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  if (!(element instanceof HTMLElement)) return "";
  // Some editors keep their placeholder as an uneditable child.
  const inert = [...element.querySelectorAll("[contenteditable=false]")].map((part) => part.textContent ?? "");
  return inert.reduce((text, part) => text.replace(part, ""), element.innerText).replace(UNREADABLE, "");
}

/** @param {Element} element */
function composerState(element) {
  const style = getComputedStyle(element);
  const box = boxOf(element);
  const isLocked = isField(element)
    ? isDisabled(element, style) || !element.matches(":read-write")
    : element.hasAttribute("contenteditable");
  return {
    id: idOf(element),
    box,
    panel: idOf(isField(element) || isLocked ? panelOf(element) : (parentOf(element) ?? element)),
    value: isField(element) ? contentOf(element) : "",
    locked: isLocked,
    shown: box.width > 0 && element.checkVisibility({ visibilityProperty: true }),
    suggests: element.ariaExpanded === "true" || Boolean(element.getAttribute("aria-activedescendant")),
    single_line: element instanceof HTMLInputElement,
    most_characters: "maxLength" in element && Number(element.maxLength) > 0 ? element.maxLength : null,
  };
}

/** @param {number} id */
function inspect(id) {
  const element = byId(id);
  return element && composerState(element);
}

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/** @param {Element} target @param {number} x @param {number} y */
function isHit(target, x, y) {
  const hit = ancestry(elementAt(x, y));
  // Text in a slot reports its host, and a label passes the click on.
  const isHost =
    hit.length > 0 &&
    Boolean(rootOf(hit[0])) &&
    ancestry(target).includes(hit[0]) &&
    !isBoxed(getComputedStyle(hit[0]));
  return (
    isHost || hit.includes(target) || hit.some((part) => part instanceof HTMLLabelElement && part.control === target)
  );
}

/** A phone shows only a part of a wide page's viewport, and clicks count from there. @param {{ x: number, y: number }} point */
const onScreen = ({ x, y }) => ({ x: x - (visualViewport?.offsetLeft ?? 0), y: y - (visualViewport?.offsetTop ?? 0) });

/** An element that has stayed in its place for this many milliseconds has come to rest. */
const RESTING = 35;
/** Where each element was last seen, and since when. @type {WeakMap<Element, { place: string, since: number }>} */
const places = new WeakMap();

/** Notes where an element is, and tells how long it has been there. @param {Element} element */
function timeInPlace(element) {
  const [place, known] = [JSON.stringify(boxOf(element)), places.get(element)];
  if (known?.place === place) return performance.now() - known.since;
  places.set(element, { place, since: performance.now() });
  return 0;
}

/**
 * Scrolls an element into view, lets it come to rest, and gives a point at which a click reaches it.
 * @param {number} id
 */
async function clickPoint(id) {
  const element = byId(id);
  if (!element) return null;
  const seen = element.getBoundingClientRect();
  const isInView = isHit(element, seen.x + seen.width / 2, seen.y + seen.height / 2);
  element.scrollIntoView({ block: isInView ? "nearest" : "center", inline: "nearest", behavior: "instant" });
  for (let tries = 0; tries < 20; tries += 1) {
    const left = RESTING - timeInPlace(element);
    if (left <= 0) break;
    await pause(Math.ceil(left));
  }
  const box = boxOf(element);
  const spots = [
    [0.5, 0.5],
    [0.25, 0.5],
    [0.75, 0.5],
    [0.5, 0.2],
    [0.5, 0.8],
    [0.1, 0.5],
    [0.9, 0.5],
  ];
  const points = spots.map(([across, down]) => ({ x: box.x + box.width * across, y: box.y + box.height * down }));
  const point = points.find(({ x, y }) => isHit(element, x, y));
  return { ...onScreen(point ?? points[0]), covered: !point };
}

/**
 * Turns a point inside a frame into one in this document.
 * @param {HTMLElement} owner @param {{ x: number, y: number, covered: boolean }} point
 */
function throughFrame(owner, point) {
  const box = owner.getBoundingClientRect();
  const style = getComputedStyle(owner);
  const scale = box.width / (owner.offsetWidth || 1);
  const x = box.x + (owner.clientLeft + parseFloat(style.paddingLeft) + point.x) * scale;
  const y = box.y + (owner.clientTop + parseFloat(style.paddingTop) + point.y) * scale;
  return { ...onScreen({ x, y }), covered: point.covered || !isHit(owner, x, y) };
}

/** Whether keys would reach the element; `take` moves the focus there first. @param {{ id: number, take: boolean }} request */
function hasFocus({ id, take }) {
  const element = byId(id);
  if (!(element instanceof HTMLElement)) return false;
  if (take) element.focus();
  const active = /** @type {Document | ShadowRoot} */ (element.getRootNode()).activeElement;
  return document.hasFocus() && Boolean(active && element.contains(active));
}

/** Takes the focus away, which closes most lists of suggestions. @param {number} id */
function leaveField(id) {
  const element = byId(id);
  if (element instanceof HTMLElement) element.blur();
}

/** Each piece of text in the frame with its element, so that the host can look for secrets. */
function listTexts() {
  return [...allElements()].flatMap((element) => {
    const isMasked = element instanceof HTMLInputElement && element.type === "password";
    const text = isField(element) && !isMasked ? contentOf(element) : ownText(element);
    return text.trim() && !UNDRAWN.has(element.localName) ? [[idOf(element), text.slice(0, 100_000)]] : [];
  });
}

/** @type {Animation[]} */
let hidingAnimations = [];

/** Hides these elements, and shows those hidden before, without touching the DOM. @param {number[]} hidden */
function hideElements(hidden) {
  for (const earlier of hidingAnimations) earlier.cancel();
  hidingAnimations = hidden.flatMap((id) => byId(id)?.animate({ opacity: [0, 0] }, { duration: 60_000 }) ?? []);
}

/** @param {number} id */
function isChecked(id) {
  const element = byId(id);
  return element instanceof HTMLInputElement && element.checked;
}
