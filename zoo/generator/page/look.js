// The generated page's recipe, and elements styled by meaningless classes or inline.

/** @type {import("../situations.mjs").Recipe} */
export const { traits, words, classes, phrases, situations } = JSON.parse(
  document.querySelector("script[type='application/json']")?.textContent ?? "",
);

/** @type {Record<string, string>} */
const STYLES = {
  panel:
    "display:flex;flex-direction:column;background:#fff;border:1px solid #bbb;font:15px sans-serif;box-sizing:border-box",
  head: "padding:10px;background:#334;color:#fff",
  list: `padding:8px;display:flex;flex-direction:${traits.order === "column-reverse" ? "column-reverse" : "column"};${traits.scrolls ? "flex:1;overflow-y:auto" : "flex:1 0 auto;min-height:200px"}`,
  row: "margin:4px 0;flex:none",
  mine: "background:#cde;margin-inline-start:70px",
  theirs: "background:#eee;margin-inline-end:70px",
  bubble: "padding:8px;border-radius:8px",
  author: "font-weight:bold;margin-inline-end:4px",
  time: "font-size:11px;color:#777;margin-inline-start:4px",
  avatar: "width:28px;height:28px;line-height:28px;text-align:center;border-radius:50%;background:#88a;color:#fff",
  glyph: "font-family:'Material Icons';font-size:20px",
  hidden: "position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0 0 0 0)",
  note: "color:#888;font-size:12px",
  dot: "display:inline-block;width:6px;height:6px;margin:2px;border-radius:50%;background:#666",
  spinner: "width:16px;height:16px;border:2px solid #999;border-top-color:#fff;border-radius:50%",
  form: "display:flex;gap:6px;padding:8px;border-top:1px solid #ddd",
  box: "flex:1;min-width:0;min-height:28px;border:1px solid #aaa;font:inherit",
  send: "min-width:40px",
  launcher:
    "position:fixed;inset-inline-end:20px;bottom:20px;padding:16px;border-radius:30px;background:#36c;color:#fff;cursor:pointer",
  chip: "display:inline-block;margin:3px;padding:4px 10px;border:1px solid #36c;border-radius:12px;cursor:pointer",
  status: "min-height:18px;padding:0 8px;color:#666",
};

/** @param {string} tag @param {string} roles @param {(Node | string | false | undefined)[]} children */
export function make(tag, roles, ...children) {
  const element = document.createElement(tag);
  for (const role of roles.split(" ").filter(Boolean)) {
    if (traits.styling === "inline") element.style.cssText += STYLES[role];
    else element.classList.add(classes[role]);
  }
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

/** Holds the rules of `styled`, each added when it is first used, as a CSS-in-JS library does. */
export const lateSheet = new CSSStyleSheet();
/** @type {Map<string, string>} */
const lateClasses = new Map();

/** `style` may nest rules, such as `&::before{…}`. @param {string} style */
function classFor(style) {
  const known = lateClasses.get(style);
  if (known) return known;
  const hash = [...(classes.panel + style)].reduce(
    (sum, letter) => (Math.imul(sum, 65599) + letter.charCodeAt(0)) >>> 0,
    0,
  );
  const name = `_${hash.toString(36)}`;
  lateSheet.insertRule(`.${name}{${style}}`);
  lateClasses.set(style, name);
  return name;
}

/** Like `make`, for a style that only one situation uses. @param {string} tag @param {string} style @param {(Node | string | false | undefined)[]} children */
export function styled(tag, style, ...children) {
  const element = make(tag, "", ...children);
  if (traits.styling === "inline" && !style.includes("&")) element.style.cssText = style;
  else element.classList.add(classFor(style));
  return element;
}

/** @template {Element} T @param {T} element @param {Record<string, string | number | boolean>} attributes */
export function marked(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/** @param {HTMLElement} element @param {() => void} action */
export function pressable(element, action) {
  element.addEventListener("click", (event) => {
    event.preventDefault();
    action();
  });
  return element;
}

export function styleSheet() {
  const rules = Object.entries(STYLES).map(([role, style]) => `.${classes[role]}{${style}}`);
  return make("style", "", `${rules.join("")} p,ul{margin:4px 0} @keyframes beat{to{opacity:.2}}`);
}

/** @param {string} path */
export function icon(path) {
  const holder = document.createElement("span");
  holder.innerHTML = `<svg width="18" height="18"><path d="${path}" fill="currentColor"/></svg>`;
  return holder.children[0];
}
