// Reports where the keyboard's focus is, and where it can go.

const MOST_TAB_STOPS = 3000;
/** Within these, the arrow keys move the focus, and Tab passes by. */
const COMPOSITES = "[role=menu], [role=menubar], [role=tablist], [role=toolbar], [role=listbox], [role=radiogroup]";

/** The innermost element that has the focus, if any has. */
function focusedElement() {
  let element = document.activeElement;
  for (let inner; element && (inner = rootOf(element)?.activeElement);) element = inner;
  return element && element !== document.body && element !== document.documentElement ? element : undefined;
}

/** Whether its markup puts it in the order of the Tab key. @param {Element} element @returns {element is HTMLElement} */
function isTabStop(element) {
  const isFocusable = element instanceof HTMLElement || element instanceof SVGElement;
  if (!isFocusable || element.matches(":disabled, a:not([href], [tabindex])")) return false;
  const isInOrder = element.tabIndex >= 0 || (isEditor(element) && !element.hasAttribute("tabindex"));
  return isInOrder && element.checkVisibility({ visibilityProperty: true }) && !element.closest("[inert]");
}

/**
 * Whether a key on `element` is the counterpart of a click on `target`, which may be its wrapper, icon or label.
 * @param {Element} element @param {Element} target
 */
function standsFor(element, target) {
  if (element === target || (target instanceof HTMLLabelElement && target.control === element)) return true;
  const [own, { x, y, width, height }] = [boxOf(element), boxOf(target)];
  if (ancestry(element).includes(target)) {
    const [across, down] = [x + width / 2 - own.x, y + height / 2 - own.y];
    const holdsCentre = across >= 0 && across <= own.width && down >= 0 && down <= own.height;
    return holdsCentre || own.width * own.height * 4 >= width * height;
  }
  const isWrapper = element.matches(`${CONTROLS}, a[href]`) || own.width * own.height <= width * height * 4;
  return isWrapper && !isField(target) && ancestry(target).includes(element);
}

/** The element that has the focus in this frame. @param {number} id The element that we are on the way to. */
function focusState(id) {
  const [element, target] = [focusedElement(), byId(id)];
  if (!element) return null;
  return {
    id: idOf(element),
    is_frame: element.matches("iframe, frame, object, embed"),
    is_target: Boolean(target && standsFor(element, target)),
  };
}

/** The tab stop that stands for an element. @param {Element} target */
const tabStopOf = (target) => [...allElements()].filter(isTabStop).find((stop) => standsFor(stop, target));

/** What an element's markup promises a keyboard. @param {number} id */
function keyboardFacts(id) {
  const target = byId(id);
  if (!target) return null;
  const stop = tabStopOf(target);
  return {
    is_tab_stop: Boolean(stop),
    is_native: Boolean(stop?.matches("button, a[href], input, summary")),
    is_in_composite: ancestry(target).some((part) => part.matches(COMPOSITES)),
  };
}

/** Moves the focus to the tab stop that stands for an element, if there is one. @param {number} id */
function focusTabStop(id) {
  const target = byId(id);
  const stop = target && tabStopOf(target);
  stop?.focus();
  return Boolean(stop);
}

/** Every tab stop of this frame. @param {number} id The element whose neighbours are to be marked. */
function tabStops(id) {
  const target = byId(id);
  const parent = target && parentOf(target);
  const holder = parent && parent.clientHeight < 200 && parent.clientWidth < 450 ? parent : target;
  return [...allElements()]
    .filter(isTabStop)
    .slice(0, MOST_TAB_STOPS)
    .map((stop) => ({
      id: idOf(stop),
      label: nameOf(stop) || tidy(stop.textContent, 120),
      leaves: stop.matches("a[href]:not([href^='#'], [href^='javascript:'])"),
      is_field: isField(stop),
      is_target: Boolean(target && standsFor(stop, target)),
      is_neighbour: Boolean(holder && ancestry(stop).includes(holder)),
    }));
}
