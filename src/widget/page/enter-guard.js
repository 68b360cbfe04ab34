// Holds back an Enter that would reach a list of suggestions which has opened since the host last looked.

/** How far from the composer such a list starts, in pixels. */
const LIST_REACH = 120;

/** @type {{ id: number, version: number, isHeld: boolean } | undefined} */
let guard;

/** @param {{ id: number, version: number }} seen The composer, and the version of the host's last view. */
function guardEnter(seen) {
  guard = { ...seen, isHeld: false };
}

/** Ends the guard, and tells whether it has held an Enter back. */
function releaseEnter() {
  const isHeld = Boolean(guard?.isHeld);
  guard = undefined;
  return isHeld;
}

/** @param {Element} composer @param {number} version */
function hasNewListBeside(composer, version) {
  const field = boxOf(composer);
  return [...changes.touched].some((element) => {
    if ((changes.touchedAt.get(element) ?? 0) <= version || element.contains(composer)) return false;
    const box = boxOf(element);
    const isInColumn = box.x < field.x + field.width && box.x + box.width > field.x;
    const isNear = box.y + box.height > field.y - LIST_REACH && box.y < field.y + field.height + LIST_REACH;
    return isInColumn && isNear && !composer.contains(element) && visibleText(element, 20).length > 5;
  });
}

for (const kind of /** @type {const} */ (["keydown", "keyup"])) {
  addEventListener(
    kind,
    (event) => {
      const composer = byId(guard?.id);
      if (!guard || !composer || event.key !== "Enter") return;
      guard.isHeld ||= kind === "keydown" && hasNewListBeside(composer, guard.version);
      if (!guard.isHeld) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    },
    true,
  );
}
