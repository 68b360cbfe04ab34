// Draws the messages of a generated widget, with everything that stands around them.
import { icon, make, situations, traits, words } from "./look.js";
import { plainText } from "./markup.js";
import { blocks, prefixed } from "./prose.js";
import { portrait } from "./situations/picture.js";
import { folded } from "./situations/read-more.js";
import { stepsAbove, stepsInside } from "./situations/tool-steps.js";
import { warningBox } from "./situations/withdrawn.js";

/**
 * @typedef {object} Message
 * @property {number} id
 * @property {boolean} mine
 * @property {string} text What is shown so far.
 * @property {string} full What has arrived so far.
 * @property {number} turn
 * @property {number} at
 * @property {boolean} done
 * @property {string[]} [steps] A tool's progress lines.
 * @property {{ isOpen: boolean, toggle: () => void }} [fold]
 * @property {boolean} [isFlagged] Moderation shows it as a warning.
 * @property {boolean} [isAside] It is no part of the exchange, so it pushes no message out of a short list.
 * @property {() => HTMLElement} [figure] Draws it as something other than a bubble.
 * @property {() => HTMLElement} [footer]
 */

/** @param {Message} message */
function row(message) {
  const { mine, text, at, done, steps } = message;
  if (message.figure) return make("div", "row", message.figure());
  const name = mine ? words.you : "Mia";
  const seconds = Math.floor((Date.now() - at) / 1000);
  const stamp =
    traits.time === "relative"
      ? new Intl.RelativeTimeFormat(traits.language).format(-seconds, "second")
      : new Date(at).toLocaleTimeString(traits.language, { timeStyle: "short" });
  /** @param {string} source */
  const bodyOf = (source) => {
    const body = traits.author === "prefix" ? prefixed(name, source) : mine ? [make("p", "", source)] : blocks(source);
    if (traits.author === "inline") body[0].prepend(make("span", "author", name), " ");
    if (traits.time !== "inline") return body;
    // Inside a listing the time would look like code.
    if (source.endsWith("```")) body.push(make("p", ""));
    body.at(-1)?.append(" ", make("span", "time", stamp));
    return body;
  };
  const content = [
    ...(steps ? stepsInside(steps) : []),
    ...(!text ? [] : message.fold ? folded(message, bodyOf) : bodyOf(text)),
  ];
  const bubble = message.isFlagged
    ? warningBox(text)
    : make(
        "div",
        `bubble ${mine ? "mine" : "theirs"}`,
        traits.author === "inside" && make("div", "author", name),
        ...content,
        traits.time === "inside" && make("div", "time", stamp),
      );
  return make(
    "div",
    "row",
    traits.screenReader && make("span", "hidden", `${name}: ${plainText(text)}`),
    !mine && Boolean(situations.picture?.avatar) && portrait(),
    traits.author === "above" && make("div", "author", name),
    traits.author === "avatar" && make("div", "avatar", name.slice(0, 2).toUpperCase()),
    traits.author === "icon-font" && make("span", "glyph", mine ? "person" : "smart_toy"),
    ...(steps ? stepsAbove(steps) : []),
    content.length > 0 && bubble,
    message.footer?.(),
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
    const oldest = messages.filter(({ isAside }) => !isAside).slice(-traits.kept)[0];
    const kept = messages.slice(Math.max(0, messages.indexOf(oldest))).filter(({ mine }) => traits.echoes || !mine);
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
