// Finds and makes elements. Text only ever becomes text nodes, whoever wrote it.

/** @template {HTMLElement} T @param {string} id @param {new () => T} kind */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${id}`);
  return found;
}

/** @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag @param {string} className @param {(Node | string)[]} children */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {HTMLElement} box */
export const isAtEnd = (box) => box.scrollHeight - box.scrollTop - box.clientHeight < 60;

/** Makes a change, and keeps the end in view unless the user has scrolled away from it. @param {HTMLElement} box @param {() => void} change */
export function following(box, change) {
  const wasAtEnd = isAtEnd(box);
  change();
  if (wasAtEnd) box.scrollTop = box.scrollHeight;
}

/** @param {string} text */
export function complain(text) {
  byId("problem", HTMLElement).textContent = text;
}
