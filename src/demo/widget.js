// The demo shop's chat: streamed replies with a placeholder, times and quick replies.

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
  const headers = { "content-type": "application/json" };
  const response = await fetch("/chat", { method: "POST", headers, body: JSON.stringify({ text, topic }) });
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  /** @type {{ text?: string, topic?: string, buttons?: string[] }[]} */
  let events = [];
  for (let received = "", chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    received += chunk.value;
    events = received
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
    bubble.textContent = events.map((event) => event.text).join("");
  }
  topic = events.at(-1)?.topic ?? null;
  append("small", { textContent: `Fern, ${new Date().toLocaleTimeString([], { timeStyle: "short" })}` });
  for (const label of events.at(-1)?.buttons ?? []) append("button", { textContent: label, onclick: () => ask(label) });
  send.disabled = false;
}

part("#consent").addEventListener(
  "click",
  ({ target }) => target instanceof HTMLButtonElement && part("#consent").remove(),
);

part("#launcher").addEventListener("click", () => {
  part("#panel").hidden = !part("#panel").hidden;
  if (!messages.firstChild) append("p", { textContent: "Welcome to Fern & Pot!" });
});

part("#panel form").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = input.value.trim();
  input.value = "";
  if (text) void ask(text);
});
