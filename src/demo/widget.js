// The demo shop's chat: streamed replies with a placeholder, times, links, quick replies, forms and files.

/** @param {string} selector */
const part = (selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));
const [messages, input, send, picker] = ["#messages", "#message", "#send", "#file"].map(part);
/** @type {string | null} */
let topic = null;

/** @param {string} tag @param {object} properties */
function append(tag, properties) {
  const element = messages.appendChild(Object.assign(document.createElement(tag), properties));
  messages.scrollTop = messages.scrollHeight;
  return element;
}

/** @param {readonly string[]} labels @param {string} action */
function showForm(labels, action) {
  const form = /** @type {HTMLFormElement} */ (append("form", {}));
  for (const name of labels) {
    const label = form.appendChild(document.createElement("label"));
    label.append(name, Object.assign(document.createElement("input"), { name, required: true }));
  }
  form.append(Object.assign(document.createElement("button"), { textContent: action }));
  form.scrollIntoView({ block: "nearest" });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void ask(action, { entered: Object.fromEntries(labels.map((name) => [name, new FormData(form).get(name)])) });
  });
}

/** @param {string} text @param {object} [attached] */
async function ask(text, attached) {
  for (const control of messages.querySelectorAll("button, input")) control.toggleAttribute("disabled", true);
  append("p", { className: "mine", textContent: text });
  const bubble = append("p", { textContent: "Thinking…" });
  send.disabled = true;
  // A screen reader waits for the whole reply.
  bubble.ariaBusy = "true";
  const headers = { "content-type": "application/json" };
  const body = JSON.stringify({ text, topic, ...attached });
  const response = await fetch("/chat", { method: "POST", headers, body });
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  /** @type {{ text?: string, topic?: string, buttons?: string[], fields?: string[], link?: string[] }[]} */
  let events = [];
  for (let received = "", chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    received += chunk.value;
    events = received
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
    bubble.textContent = events.map((event) => event.text).join("");
  }
  const { link, topic: newTopic = null, buttons = [], fields = [] } = events.at(-1) ?? {};
  if (link) {
    const [textContent, href] = link;
    const [before, after] = (bubble.textContent ?? "").split(textContent);
    bubble.replaceChildren(before, Object.assign(document.createElement("a"), { href, textContent }), after);
  }
  bubble.ariaBusy = null;
  topic = newTopic;
  const time = new Date().toLocaleTimeString([], { timeStyle: "short" });
  if (bubble.textContent) append("small", { textContent: `Fern, ${time}` });
  else bubble.remove();
  if (fields.length) showForm(fields, buttons[0]);
  else for (const label of buttons) append("button", { textContent: label, onclick: () => ask(label) });
  send.disabled = false;
}

part("#consent").addEventListener(
  "click",
  ({ target }) => target instanceof HTMLButtonElement && part("#consent").remove(),
);

/** @param {boolean} isOpen */
function show(isOpen) {
  part("#panel").hidden = !isOpen;
  part("#launcher").ariaExpanded = String(isOpen);
  (isOpen ? input : part("#launcher")).focus();
  if (!messages.firstChild) append("p", { textContent: "Welcome to Fern & Pot!" });
}

part("#launcher").addEventListener("click", () => show(part("#launcher").ariaExpanded !== "true"));
part("#panel").addEventListener("keydown", ({ key }) => key === "Escape" && show(false));

part("#attach").addEventListener("click", () => picker.click());
picker.addEventListener("change", () => {
  const file = picker.files?.[0]?.name;
  picker.value = "";
  if (file) void ask(file, { file });
});

part("#panel > form").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = input.value.trim();
  input.value = "";
  if (text) void ask(text);
});
