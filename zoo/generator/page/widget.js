// A generated widget: its composer, its signs of work, and the reply as it arrives.
import { drawer } from "./list.js";
import { icon, make, styleSheet, traits, words } from "./look.js";
import { TRANSPORTS } from "./transports.js";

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
  /** @type {(import("./list.js").Message & { full: string })[]} */
  const messages = [];
  let [turn, draft, isAwaiting, firstOfTurn] = [0, "", false, 0];
  const [list, status, form] = [make("div", "list"), make("div", "status"), make("div", "form")];
  const send = /** @type {HTMLButtonElement} */ (make("button", "send"));
  const drawList = drawer(list);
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
    element.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || traits.submit === "button") return;
      event.preventDefault();
      submit();
    });
    return element;
  }

  const valueOf = () => ("value" in box ? String(box.value) : box.innerText).trim();
  const isBusy = () => isAwaiting || messages.some(({ text, full }) => text !== full);
  /** @param {boolean} mine @param {string} full */
  const add = (mine, full) =>
    messages.push({ id: messages.length, mine, full, text: full, turn, at: Date.now(), done: mine || turn === 0 });

  function draw() {
    const busy = isBusy();
    const chips =
      traits.chips && !busy ? [make("div", "row", ...words.chips.map((chip) => make("div", "chip", chip)))] : [];
    for (const message of messages) message.done ||= !busy;
    drawList(
      messages.filter(({ text }) => text),
      isAwaiting ? trailerWhileBusy() : chips,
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
  }

  const transmit = TRANSPORTS[traits.transport](({ text = "", bubble = 0, end }) => {
    if (end) isAwaiting = false;
    else {
      if (!messages[firstOfTurn + bubble]) add(false, "");
      const message = messages[firstOfTurn + bubble];
      message.full += text;
      if (traits.typewriter === "none") message.text = message.full;
    }
    draw();
  });

  function submit() {
    const text = traits.composer === "stateful" ? draft : valueOf();
    if (!text || isBusy()) return;
    if (traits.composer === "replaced") box.replaceWith((box = newBox()));
    else Object.assign(box, "value" in box ? { value: "" } : { textContent: "" });
    [turn, draft, isAwaiting] = [turn + 1, "", true];
    firstOfTurn = add(true, text);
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
      draw();
    },
    traits.typewriter === "letters" ? TYPEWRITER_MS : TYPEWRITER_MS * 4,
  );
  if (traits.time === "relative") setInterval(draw, 1000);

  send.addEventListener("click", submit);
  const hasButton = traits.submit !== "enter" || ["stop-button", "disabled-send"].includes(traits.sign);
  form.append(box, ...(hasButton ? [send] : []));
  const parts = traits.order.startsWith("newest") ? [form, status, list] : [list, status, form];
  const panel = make("div", "panel", make("div", "head", "Mia"), ...parts);
  panel.style[traits.scrolls ? "height" : "minHeight"] = "100%";
  parent.append(styleSheet(), panel);
  draw();
  if (traits.greets) setTimeout(() => add(false, words.greeting) && draw(), 300);
}
