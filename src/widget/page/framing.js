// Which part of the page a picture of the chat shows.

/** @typedef {{ x: number, y: number, width: number, height: number }} Area */

const PICTURE_MARGIN = 12;
/** A holder that is only so much larger than the panel adds its header, and not the page. */
const PANEL_TRIM = { width: 80, height: 200 };

/** @param {Area} area @returns {Area} */
function withinViewport({ x, y, width, height }) {
  const [left, top] = [Math.max(x, 0), Math.max(y, 0)];
  const [right, bottom] = [Math.min(x + width, innerWidth), Math.min(y + height, innerHeight)];
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** What can be seen of a panel with its header, or else of this frame. @param {number | null} id */
function areaOf(id) {
  const panel = id === null ? null : byId(id);
  if (!panel) return { x: 0, y: 0, width: innerWidth, height: innerHeight };
  const own = panel.getBoundingClientRect();
  const holds = (/** @type {DOMRect} */ box) =>
    box.left <= own.left && box.top <= own.top && box.right >= own.right && box.bottom >= own.bottom;
  const isSnug = (/** @type {DOMRect} */ box) =>
    box.width <= own.width + PANEL_TRIM.width && box.height <= own.height + PANEL_TRIM.height;
  const boxes = ancestry(panel).map((holder) => holder.getBoundingClientRect());
  return withinViewport(boxes.findLast((box) => holds(box) && isSnug(box)) ?? own);
}

/** Turns an area inside a frame into one in this document. @param {HTMLElement} owner @param {Area} area */
function areaThroughFrame(owner, { x, y, width, height }) {
  const box = owner.getBoundingClientRect();
  const scale = box.width / (owner.offsetWidth || 1);
  const [left, top] = [box.x + (owner.clientLeft + x) * scale, box.y + (owner.clientTop + y) * scale];
  return withinViewport({ x: left, y: top, width: width * scale, height: height * scale });
}

/** An area of the viewport with a margin, counted from the document's corner. @param {Area} area */
function areaInDocument({ x, y, width, height }) {
  const margin = PICTURE_MARGIN;
  const seen = withinViewport({ x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin });
  return [seen.x + scrollX, seen.y + scrollY, seen.width, seen.height].map(Math.round);
}
