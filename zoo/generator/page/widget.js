// A generated widget: its composer, its signs of work, and the reply as it arrives.
import { drawer } from "./list.js";
import { icon, lateSheet, make, situations, styleSheet, traits, words } from "./look.js";
import { notice } from "./situations/notice.js";
import { nudger } from "./situations/nudge.js";
import { isPastFold } from "./situations/read-more.js";
import { session } from "./situations/session-end.js";
import { suggester } from "./situations/suggestions.js";
import { moderator } from "./situations/withdrawn.js";
import { listenForNews, TRANSPORTS } from "./transports.js";

/** @typedef {import("./list.js").Message} Message */
/**
 * @typedef {object} Chat What a situation may do to the widget.
 * @property {HTMLElement} form
 * @property {(mine: boolean, text: string, rest?: Partial<Message>) => Message} add
 * @property {() => void} draw
 * @property {(action: () => void) => void} whenSettled Runs the action once no answer is arriving.
 * @property {() => void} hideSign
 * @property {(text: string) => void} fill
 * @property {() => void} submit
 * @property {() => void} restart
 */

const TYPEWRITER_MS = 15;

function trailerWhileBusy() {
  const dot = () => make("span", "dot");
  const moving = (/** @type {HTMLElement} */ part) =>
    Object.assign(part.style, { animation: "beat .6s infinite" }) && part;
  /** @type {Record<string, () => HTMLElement>} */
  const rows = {
    dots: () => make("div", "bubble theirs", moving(dot()), moving(dot()), moving(dot())),
    "still-dots": () => make("div", "bubble theirs", dot(), dot(), dot()),
    spinner: () => moving(make("div", "spinner")),
    "typing-row": () => make("div", "note", words.typing),
    placeholder: () => make("div", "bubble theirs", make("p", "", words.thinking)),
  };
  return traits.sign in rows ? [make("div", "row", rows[traits.sign]())] : [];
}

/** @param {ParentNode} parent */
export function mount(parent) {
  /** @type {Message[]} */
  const messages = [];
  /** The bubbles of the newest answer. @type {Message[]} */
  let answer = [];
  /** @type {(() => void)[]} */
  const waiting = [];
  let [turn, draft, isAwaiting, showsSign, lastId] = [0, "", false, false, 0];
  const [list, status, form] = [make("div", "list"), make("div", "status"), make("div", "form")];
  const send = /** @type {HTMLButtonElement} */ (make("button", "send"));
  const drawList = drawer(list);
  /** @type {Chat} */
  const chat = {
    form,
    add,
    draw,
    fill,
    submit,
    whenSettled: (action) => (isBusy() ? waiting.push(action) : action()),
    hideSign: () => (showsSign = false),
    restart() {
      [messages.length, turn] = [0, 0];
      fill("");
      greet();
    },
  };
  const [suggestions, nudges, moderation, ending] = [suggester(chat), nudger(chat), moderator(chat), session(chat)];
  let box = newBox();

  function newBox() {
    const element = make({ input: "input", editable: "div" }[traits.composer] ?? "textarea", "box");
    if (traits.composer === "editable")
      Object.assign(element, { contentEditable: "true" }).dataset.placeholder = words.prompt;
    else element.setAttribute("placeholder", words.prompt);
    element.addEventListener("keyup", () => {
      draft = valueOf();
      draw();
    });
    suggestions.watch(element, () => valueOf());
    element.addEventListener("input", nudges.postpone);
    element.addEventListener("keydown", (event) => {
      if (suggestions.takes(event)) return event.preventDefault();
      if (event.key !== "Enter" || traits.submit === "button") return;
      event.preventDefault();
      submit();
    });
    return element;
  }

  const valueOf = () => ("value" in box ? String(box.value) : box.innerText).trim();
  const isBusy = () => isAwaiting || messages.some(({ text, full }) => text !== full);

  /** @param {boolean} mine @param {string} full @param {Partial<Message>} rest */
  function add(mine, full, rest = {}) {
    const message = {
      id: (lastId += 1),
      mine,
      full,
      text: full,
      turn,
      at: Date.now(),
      done: mine || turn === 0,
      ...rest,
    };
    messages.push(message);
    return message;
  }

  /** @param {string} text */
  function fill(text) {
    Object.assign(box, "value" in box ? { value: text } : { textContent: text });
    draft = text;
  }

  function greet() {
    draw();
    if (traits.greets) setTimeout(() => add(false, words.greeting) && draw(), 300);
  }

  function draw() {
    const busy = isBusy();
    if (!busy) for (const action of waiting.splice(0)) action();
    const chips =
      traits.chips && !busy && !ending.isOver()
        ? [make("div", "row", ...words.chips.map((chip) => make("div", "chip", chip)))]
        : [];
    for (const message of messages) message.done ||= !busy;
    drawList(
      messages.filter(({ text, steps, figure }) => text || steps || figure),
      isAwaiting && showsSign ? trailerWhileBusy() : chips,
    );
    status.textContent = busy && traits.sign === "status-line" ? words.typing : "";
    const isLocked = busy && traits.sign === "locked-input";
    if (traits.composer === "editable") box.contentEditable = String(!isLocked);
    else box.toggleAttribute("disabled", isLocked);
    const stops = busy && traits.sign === "stop-button";
    const face =
      traits.sendLook === "icon"
        ? icon(stops ? "M3 3h12v12H3z" : "M2 2l14 7-14 7z")
        : new Text(stops ? words.stop : words.send);
    if (!face.isEqualNode(send.firstChild)) send.replaceChildren(face);
    send.disabled =
      !stops &&
      ((busy && traits.sign === "disabled-send") ||
        (traits.composer === "stateful" && !draft && traits.sign !== "disabled-send"));
    ending.freeze(box, send);
  }

  /** @param {number} index */
  const bubbleAt = (index) => (answer[index] ??= add(false, ""));

  /** @type {Record<string, (event: import("../bot.mjs").Event) => void>} */
  const cues = {
    notice: () => add(false, "", { isAside: true, figure: notice }),
    nudge: nudges.show,
    review: ({ replacement }) => moderation.review(answer[0], replacement),
    close: ending.close,
    fold() {
      const fold = {
        isOpen: false,
        toggle() {
          fold.isOpen = !fold.isOpen;
          draw();
        },
      };
      bubbleAt(0).fold = fold;
    },
  };

  /** @param {import("../bot.mjs").Event} event */
  function receive(event) {
    const { text = "", bubble = 0, end, step, cue, later, replacement } = event;
    if (end) isAwaiting = false;
    else if (cue && later) waiting.push(() => cues[cue](event));
    else if (cue) cues[cue](event);
    else if (replacement) moderation.decide(replacement);
    else if (step) (bubbleAt(0).steps ??= []).push(step);
    else {
      const message = bubbleAt(bubble);
      message.full += text;
      if (traits.typewriter === "none") message.text = message.full;
    }
    draw();
  }
  const transmit = TRANSPORTS[traits.transport](receive);
  if (Object.values(situations).some(({ by }) => by === "push")) listenForNews(traits.transport, receive);

  function submit() {
    const text = traits.composer === "stateful" ? draft : valueOf();
    if (!text || isBusy() || ending.isOver()) return;
    suggestions.close();
    if (traits.composer === "replaced") box.replaceWith((box = newBox()));
    fill("");
    [turn, isAwaiting, showsSign, answer] = [turn + 1, true, true, []];
    add(true, text);
    nudges.asked(text);
    draw();
    transmit(text);
  }

  setInterval(
    () => {
      const typing = messages.find(({ text, full }) => text !== full);
      if (!typing) return;
      typing.text += typing.full
        .slice(typing.text.length)
        .match(traits.typewriter === "letters" ? /^[^]{1,2}/u : /^\s*\S*/)?.[0];
      // Typing what nobody can see would keep the page busy with no sign of it.
      if (isPastFold(typing)) typing.text = typing.full;
      draw();
    },
    traits.typewriter === "letters" ? TYPEWRITER_MS : TYPEWRITER_MS * 4,
  );
  if (traits.time === "relative") setInterval(draw, 1000);

  send.addEventListener("click", submit);
  // A suggestion list that ignores Escape must leave some way to send what was typed.
  const hasButton =
    traits.submit !== "enter" ||
    ["stop-button", "disabled-send"].includes(traits.sign) ||
    situations.suggestions?.escape === "ignored";
  form.append(box, ...(hasButton ? [send] : []));
  const parts = traits.order.startsWith("newest") ? [form, status, list] : [list, status, form];
  const panel = make("div", "panel", make("div", "head", "Mia"), ...parts);
  panel.style[traits.scrolls ? "height" : "minHeight"] = "100%";
  parent.append(styleSheet(), panel);
  /** @type {Document | ShadowRoot} */ (parent.getRootNode()).adoptedStyleSheets = [lateSheet];
  greet();
}
