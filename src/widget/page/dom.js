// The page as it is drawn: one tree through shadow roots and slots, with stable element ids.

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

/** @type {WeakMap<Element, number>} */
const ids = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elements = new Map();
const collected = new FinalizationRegistry((/** @type {number} */ id) => elements.delete(id));
// A random start keeps ids from an earlier document from meaning anything in this one.
const FIRST_ID = Math.floor(Math.random() * 2 ** 24) * 2 ** 24;
let lastId = FIRST_ID;

/** @param {Element} element */
function idOf(element) {
  let id = ids.get(element);
  if (id === undefined) {
    id = ++lastId;
    ids.set(element, id);
    elements.set(id, new WeakRef(element));
    collected.register(element, id);
  }
  return id;
}

/** @param {number | null | undefined} id */
function byId(id) {
  const element = elements.get(id ?? 0)?.deref();
  return element?.isConnected ? element : undefined;
}

const MOST_TOUCHED = 200;
const changes = {
  count: 0,
  at: performance.now(),
  /** The elements most recently added or altered. @type {Set<Element>} */
  touched: new Set(),
  /** The count at which each of them last changed. @type {WeakMap<Element, number>} */
  touchedAt: new WeakMap(),
};

const observer = new MutationObserver((records) => {
  changes.count += 1;
  changes.at = performance.now();
  for (const { target, addedNodes } of records) {
    const added = [...addedNodes].filter((node) => node instanceof Element);
    const element = target instanceof Element ? target : target.parentElement;
    const isRemoval = target instanceof Element && target.childElementCount > 20;
    for (const touched of added.length || !element || isRemoval ? added : [element]) {
      changes.touched.delete(touched);
      changes.touched.add(touched);
      changes.touchedAt.set(touched, changes.count);
    }
  }
  for (const oldest of changes.touched) {
    if (changes.touched.size <= MOST_TOUCHED) break;
    changes.touched.delete(oldest);
  }
});

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {WeakSet<Node>} */
const watched = new WeakSet();

/** @param {Document | ShadowRoot} root */
function watch(root) {
  if (watched.has(root)) return;
  watched.add(root);
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
}

/** Takes a closed shadow root that the host found. @param {ShadowRoot} root */
function adoptRoot(root) {
  if (root.ownerDocument !== document || closedRoots.has(root.host)) return;
  closedRoots.set(root.host, root);
  changes.count += 1;
}

/** @param {Element} element */
function rootOf(element) {
  const root = element.shadowRoot ?? closedRoots.get(element);
  if (root) watch(root);
  return root;
}

/** @param {Element} element @returns {Node[]} */
function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : [...(rootOf(element) ?? element).childNodes];
}

/** @param {Element} element @returns {Element | undefined} */
function parentOf(element) {
  const parent = element.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return undefined;
  const slots = closedRoots.get(parent)?.querySelectorAll("slot") ?? [];
  return element.assignedSlot ?? [...slots].find((slot) => slot.assignedElements().includes(element)) ?? parent;
}

/** The element and its ancestors, innermost first. @param {Element | undefined} element */
function ancestry(element) {
  const line = [];
  for (let next = element; next; next = parentOf(next)) line.push(next);
  return line;
}

/** Every element, with those inside shadow roots. @param {Document | ShadowRoot} root @returns {Generator<Element>} */
function* allElements(root = document) {
  for (const element of root.querySelectorAll("*")) {
    yield element;
    const inner = rootOf(element);
    if (inner) yield* allElements(inner);
  }
}

/** The innermost element at a point. @param {number} x @param {number} y */
function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (;;) {
    const inner = element && rootOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element) return element ?? undefined;
    element = inner;
  }
}

/** @param {Element | Range} drawn @returns {Box} */
function boxOf(drawn) {
  const { x, y, width, height } = drawn.getBoundingClientRect();
  return { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
}

/** The text directly inside it. @param {Element} element */
const ownText = (element) => [...element.childNodes].map((node) => (node instanceof Text ? node.data : "")).join("");

/** @param {string | null | undefined} text @param {number} most */
const tidy = (text, most) => (text ?? "").replace(/\s+/g, " ").trim().slice(0, most);

/** @param {Element} element @param {string | null | undefined} selector */
const matchesSelector = (element, selector) => Boolean(selector && element.matches(selector));

/** @param {string} selector */
function isValidSelector(selector) {
  try {
    document.createDocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}
