// The demo shop's chat: streamed replies with a placeholder, times, links and quick replies.

/** @param {string} selector */
const part = (selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));
const [messages, input, send] = ["#messages", "#panel input", "#panel form button"].map(part);
/** @type {string | null} */
let topic = null;

/** @param {string} tag @param {object} properties */
function append(tag, properties) {
  const element = messages.appendChild(Object.assign(document.createElement(tag), properties));
  messages.scrollTop = messages.scrollHeight;
  return element;
}

/** @param {string} text */
async function ask(text) {
  for (const button of messages.querySelectorAll("button")) button.disabled = true;
  append("p", { className: "mine", textContent: text });
  const bubble = append("p", { textContent: "Thinking…" });
  send.disabled = true;
  // A screen reader waits for the whole reply.
  bubble.ariaBusy = "true";
  const headers = { "content-type": "application/json" };
  const response = await fetch("/chat", { method: "POST", headers, body: JSON.stringify({ text, topic }) });
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  /** @type {{ text?: string, topic?: string, buttons?: string[], link?: { label: string, path: string } }[]} */
  let events = [];
  for (let received = "", chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    received += chunk.value;
    events = received
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
    bubble.textContent = events.map((event) => event.text).join("");
  }
  const link = events.at(-1)?.link;
  if (link) {
    const [before, after] = (bubble.textContent ?? "").split(link.label);
    const anchor = Object.assign(document.createElement("a"), { href: link.path, textContent: link.label });
    bubble.replaceChildren(before, anchor, after);
  }
  bubble.ariaBusy = null;
  topic = events.at(-1)?.topic ?? null;
  append("small", { textContent: `Fern, ${new Date().toLocaleTimeString([], { timeStyle: "short" })}` });
  for (const label of events.at(-1)?.buttons ?? []) append("button", { textContent: label, onclick: () => ask(label) });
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

part("#panel form").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = input.value.trim();
  input.value = "";
  if (text) void ask(text);
});
