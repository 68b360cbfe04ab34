// Draws the messages of a generated widget, with everything that stands around them.
import { icon, make, traits, words } from "./look.js";

/** @typedef {{ id: number, mine: boolean, text: string, turn: number, at: number, done: boolean }} Message */

/** @param {string} text */
function inlineParts(text) {
  const spans = (/** @type {string} */ part) =>
    traits.typewriter === "word-spans"
      ? (part.match(/\s*\S+\s*|\s+/g) ?? []).map((word) => make("span", "", word))
      : [part];
  return text.split("**").flatMap((part, index) => (index % 2 ? [make("strong", "", part)] : spans(part)));
}

/** A little Markdown: paragraphs, lists and bold. @param {string} text */
function blocks(text) {
  return text
    .split("\n\n")
    .map((block) =>
      block.startsWith("- ")
        ? make("ul", "", ...block.split("\n").map((item) => make("li", "", ...inlineParts(item.slice(2)))))
        : make("p", "", ...inlineParts(block)),
    );
}

/** @param {Message} message */
function row({ mine, text, at, done }) {
  const name = mine ? words.you : "Mia";
  const seconds = Math.floor((Date.now() - at) / 1000);
  const stamp =
    traits.time === "relative"
      ? new Intl.RelativeTimeFormat(traits.language).format(-seconds, "second")
      : new Date(at).toLocaleTimeString(traits.language, { timeStyle: "short" });
  const body =
    traits.author === "prefix"
      ? [make("p", "", `${name}: ${text.split("\n\n")[0].replaceAll("**", "")}`), ...blocks(text).slice(1)]
      : mine
        ? [make("p", "", text)]
        : blocks(text);
  if (traits.author === "inline") body[0].prepend(make("span", "author", name), " ");
  if (traits.time === "inline") body.at(-1)?.append(" ", make("span", "time", stamp));
  const bubble = make(
    "div",
    `bubble ${mine ? "mine" : "theirs"}`,
    traits.author === "inside" && make("div", "author", name),
    ...body,
    traits.time === "inside" && make("div", "time", stamp),
  );
  return make(
    "div",
    "row",
    traits.screenReader && make("span", "hidden", `${name}: ${text}`),
    traits.author === "above" && make("div", "author", name),
    traits.author === "avatar" && make("div", "avatar", name.slice(0, 2).toUpperCase()),
    traits.author === "icon-font" && make("span", "glyph", mine ? "person" : "smart_toy"),
    bubble,
    (traits.time === "below" || traits.time === "relative") && make("div", "time", stamp),
    mine && traits.receipts && make("div", "note", words.sent),
    !mine && done && traits.note && make("div", "note", words.note),
    !mine &&
      done &&
      traits.tools &&
      make("div", "", make("button", "", words.copy), make("button", "", icon("M2 2h9v9H2z"))),
  );
}

/** Changes `old` to look like `fresh`, keeping the nodes that it can. @param {Node} old @param {Node} fresh */
function morph(old, fresh) {
  const [olds, freshes] = [[...old.childNodes], [...fresh.childNodes]];
  freshes.forEach((child, index) => {
    const twin = olds[index];
    if (!twin) old.appendChild(child);
    else if (twin instanceof Text && child instanceof Text) twin.data = child.data;
    else if (twin.cloneNode().isEqualNode(child.cloneNode())) morph(twin, child);
    else twin.replaceWith(child);
  });
  for (const extra of olds.slice(freshes.length)) extra.remove();
}

/** @param {HTMLElement} list */
export function drawer(list) {
  /** @type {Map<number, HTMLElement>} */
  const drawn = new Map();
  /** @param {Message} message */
  const patched = (message) => {
    const [old, fresh] = [drawn.get(message.id), row(message)];
    if (!old) drawn.set(message.id, fresh);
    else if (!old.isEqualNode(fresh)) morph(old, fresh);
    return old ?? fresh;
  };

  /** `trailer` follows the newest message. @param {Message[]} messages @param {HTMLElement[]} trailer */
  return (messages, trailer) => {
    const kept = messages.slice(-traits.kept).filter(({ mine }) => traits.echoes || !mine);
    const newest = kept.at(-1)?.turn ?? 0;
    const rows = [
      ...kept.map((message) => ({
        turn: message.turn,
        node: traits.drawing === "patch" ? patched(message) : row(message),
      })),
      ...trailer.map((node) => ({ turn: newest, node })),
    ];
    if (traits.order === "newest-pair-first") rows.sort((a, b) => b.turn - a.turn);
    else if (traits.order !== "oldest-first") rows.reverse();
    const nodes = rows.map(({ node }) => node);
    if (traits.drawing === "recycle") morph(list, make("div", "", ...nodes));
    else list.replaceChildren(...nodes);
    list.scrollTop = traits.order === "oldest-first" ? list.scrollHeight : 0;
  };
}
