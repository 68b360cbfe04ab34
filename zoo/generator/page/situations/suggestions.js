// A list of suggested questions that opens by the composer and takes Enter for its selected entry.
import { make, marked, phrases, situations, styled, traits } from "../look.js";

const SIDE = traits.order.startsWith("newest") ? "top" : "bottom";
const POPUP = `position:absolute;${SIDE}:100%;inset-inline:8px;z-index:3;margin:0;padding:4px;background:#fff`;
const MENU = `${POPUP};border:1px solid #aaa;box-shadow:0 2px 8px #0003;list-style:none`;
const LIST_ID = "r7";

/** @param {boolean} isSelected */
const shade = (isSelected) => `padding:6px;cursor:pointer;background:${isSelected ? "#dbe6ff" : "#fff"}`;

/** @type {Record<string, (texts: string[], selected: number) => HTMLElement>} */
const RENDERINGS = {
  "aria-listbox": (texts, selected) =>
    marked(
      styled(
        "ul",
        MENU,
        ...texts.map((text, index) =>
          marked(styled("li", shade(index === selected), text), {
            id: `${LIST_ID}-${index}`,
            role: "option",
            "aria-selected": index === selected,
          }),
        ),
      ),
      { id: LIST_ID, role: "listbox" },
    ),
  "plain-rows": (texts, selected) =>
    styled(
      "div",
      MENU,
      ...texts.map((text, index) =>
        styled("div", shade(index === selected), make("b", "", text.slice(0, 5)), text.slice(5)),
      ),
    ),
  "chip-strip": (texts, selected) =>
    styled(
      "div",
      `${POPUP};display:flex;gap:6px;overflow-x:auto;white-space:nowrap`,
      ...texts.map((text, index) =>
        styled("button", `${shade(index === selected)};border:1px solid #36c;border-radius:14px`, text),
      ),
    ),
};

/** @param {import("../widget.js").Chat} chat */
export function suggester(chat) {
  const { suggestions } = situations;
  /** @type {string[]} */
  let texts = [];
  /** @type {HTMLElement | undefined} */
  let popup;
  /** @type {HTMLElement} */
  let box;
  let [selected, timer] = [0, 0];

  function draw() {
    popup?.remove();
    popup = texts.length ? chat.form.appendChild(RENDERINGS[suggestions.rendering](texts, selected)) : undefined;
    [...(popup?.children ?? [])].forEach((entry, index) => entry.addEventListener("click", () => choose(index)));
    if (suggestions?.rendering !== "aria-listbox") return;
    marked(box, {
      role: "combobox",
      "aria-autocomplete": "list",
      "aria-controls": LIST_ID,
      "aria-expanded": Boolean(popup),
      "aria-activedescendant": popup ? `${LIST_ID}-${selected}` : "",
    });
  }

  function close() {
    clearTimeout(timer);
    texts = [];
    draw();
  }

  /** @param {number} index */
  function choose(index) {
    chat.fill(texts[index]);
    close();
    if (suggestions.enter === "sends") chat.submit();
  }

  /** @param {string} typed */
  function offer(typed) {
    const matches = suggestions.openers.some((/** @type {string} */ opener) => typed.startsWith(opener));
    texts = matches ? phrases.tails.map((tail) => `${typed.replace(/[?؟？]$/, "")} ${tail}?`) : [];
    selected = 0;
    draw();
  }

  return {
    close,
    /** @param {HTMLElement} element @param {() => string} typed */
    watch(element, typed) {
      if (!suggestions) return;
      box = element;
      chat.form.style.position = "relative";
      draw();
      element.addEventListener("input", () => {
        clearTimeout(timer);
        if (suggestions.ms) timer = setTimeout(() => offer(typed()), suggestions.ms);
        else offer(typed());
      });
    },
    /** True when the list used the key. @param {KeyboardEvent} event */
    takes({ key }) {
      if (!popup) return false;
      if (key === "Enter") choose(selected);
      else if (key === "Escape" && suggestions.escape === "closes") close();
      else if (key === "ArrowDown" || key === "ArrowUp") {
        selected = (selected + (key === "ArrowDown" ? 1 : texts.length - 1)) % texts.length;
        draw();
      } else return false;
      return true;
    },
  };
}
