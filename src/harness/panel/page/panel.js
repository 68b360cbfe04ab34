// The panel's controls, and the loop that keeps the conversation up to date.

import { startAppPane } from "./app-pane.js";
import { startConsent } from "./consent.js";
import { byId, complain, isAtEnd } from "./elements.js";
import { ask, send, repeat } from "./host.js";
import { markdown } from "./markdown.js";
import { addEntry } from "./transcript.js";

/** @type {Record<string, string>} */
const ENDINGS = {
  finished: "Finished.",
  step_limit: "Ended at the step limit.",
  stopped: "Stopped by user.",
  not_in_development: "The server no longer reports development mode.",
  failed: "The run could not go on.",
};
const [mode, provider] = ["mode", "provider"].map((id) => byId(id, HTMLSelectElement));
const [model, steps] = ["model", "steps"].map((id) => byId(id, HTMLInputElement));
const ticks = {
  screenshot: byId("screenshot", HTMLInputElement),
  serverLogs: byId("server-logs", HTMLInputElement),
  consoleLogs: byId("console-logs", HTMLInputElement),
};
const [prompt, composer] = [byId("prompt", HTMLTextAreaElement), byId("composer", HTMLFormElement)];
const [transcript, scroller, status] = ["transcript", "scroller", "status"].map((id) => byId(id, HTMLElement));

const received = { revision: 0, number: 0, entries: 0 };
let state = { isBusy: true, mode: "host", model: /** @type {string | null} */ (null), isEmpty: true };
let isSending = false;
let lastPrompt = "";
/** The user has not scrolled up from the end of the transcript. */
let isFollowing = true;
let lastScrollTop = 0;

function enable() {
  const isBusy = state.isBusy || isSending;
  for (const id of ["setup", "choices", "new", "reload", "run"]) {
    byId(id, HTMLElement).toggleAttribute("disabled", isBusy);
  }
  byId("stop", HTMLButtonElement).disabled = !state.isBusy;
  byId("save", HTMLElement).inert = state.isEmpty;
  document.body.classList.toggle("busy", state.isBusy);
}

async function refresh() {
  const next = await ask("board", received).catch((error) => {
    status.textContent = "chatbot-tester has ended. Start it again, and open its new link.";
    received.revision = 0;
    throw error;
  });
  if (next.number !== received.number) {
    transcript.replaceChildren();
    [received.entries, mode.value] = [0, next.mode];
  }
  for (const entry of next.entries) addEntry(transcript, entry);
  byId("draft", HTMLElement).replaceChildren(...markdown(next.draft));
  follow();
  Object.assign(received, {
    revision: next.revision,
    number: next.number,
    entries: received.entries + next.entries.length,
  });
  state = { ...next, isEmpty: received.entries === 0 };
  const failure = next.failure ? ` ${next.failure.slice(0, 120).replace(/\.$/, "")}.` : "";
  const verdict = next.broken ? ` Expectations that did not hold: ${next.broken}.` : failure;
  status.textContent = next.isBusy ? next.phase || "Working" : (ENDINGS[next.status] ?? "Ready.") + verdict;
  byId("welcome", HTMLElement).hidden = !state.isEmpty;
  byId("open-consent", HTMLElement).hidden = next.mode !== "scripting" && !hasPatientData;
  enable();
}

function chosen() {
  const ticked = Object.fromEntries(Object.entries(ticks).map(([name, box]) => [name, box.checked]));
  const limit = steps.validity.valid ? steps.valueAsNumber : controls.steps;
  return { model: `${provider.value}/${model.value.trim()}`, steps: limit, ...ticked };
}

/** @param {SubmitEvent} event */
async function run(event) {
  event.preventDefault();
  if (state.isBusy || isSending || !prompt.value.trim()) return;
  if (!model.value.trim()) {
    model.focus();
    return complain("Choose a provider and name its model, or set CHATBOT_MODEL.");
  }
  isSending = true;
  enable();
  if (await send("run", { prompt: prompt.value, ...chosen() })) {
    [lastPrompt, prompt.value, scroller.scrollTop] = [prompt.value, "", scroller.scrollHeight];
  }
  isSending = false;
  enable();
  prompt.focus();
}

async function startNewConversation() {
  if (state.isBusy) return;
  const mayClear = state.isEmpty || confirm("Start a new conversation? This one is lost unless you have saved it.");
  if (!mayClear || !(await send("new", mode.value))) mode.value = state.mode;
  prompt.focus();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (document.querySelector("dialog[open]") || event.isComposing) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) composer.requestSubmit();
  else if (event.key === "Escape" && state.isBusy) send("stop");
  else if (event.code === "KeyN" && event.altKey) startNewConversation();
  else if (event.key === "ArrowUp" && event.target === prompt && !prompt.value) prompt.value = lastPrompt;
  else return;
  event.preventDefault();
}

/** @param {string[]} providers @param {string[]} offered each as vendor/model @param {string} current */
function offerModels(providers, offered, current) {
  const [[vendor, name], ...pairs] = [current, ...offered].map((name) => name.trim().split(/\/(.*)/));
  const names = new Set([...pairs.map(([vendor]) => vendor), ...providers]);
  provider.append(...[...names].map((name) => new Option(name)));
  const suggest = () => {
    const own = pairs.filter(([vendor]) => vendor === provider.value).map(([, name]) => name ?? "");
    byId("models", HTMLElement).replaceChildren(...own.map((name) => new Option(name)));
    model.value = own[0] ?? "";
  };
  provider.onchange = suggest;
  if (vendor) provider.value = vendor;
  suggest();
  model.value = name ?? "";
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function follow() {
  if (isFollowing) scroller.scrollTop = scroller.scrollHeight;
}

// A picture has no height until it has loaded.
scroller.addEventListener("load", follow, { capture: true });
scroller.onscroll = () => {
  isFollowing = isAtEnd(scroller) || (isFollowing && scroller.scrollTop >= lastScrollTop);
  lastScrollTop = scroller.scrollTop;
};
composer.onsubmit = run;
document.onkeydown = onKey;
mode.onchange = byId("new", HTMLElement).onclick = startNewConversation;
byId("stop", HTMLElement).onclick = () => send("stop");
byId("reload", HTMLElement).onclick = () => send("reload");
byId("theme", HTMLElement).onclick = switchTheme;
for (const suggestion of byId("welcome", HTMLElement).querySelectorAll("button")) {
  suggestion.onclick = () => {
    prompt.value = suggestion.innerText;
    prompt.focus();
  };
}
enable();
prompt.value ||= sessionStorage.getItem(location.pathname) ?? "";
addEventListener("pagehide", () => sessionStorage.setItem(location.pathname, prompt.value));
const { providers, models, controls, mostSteps, hasPatientData } = await ask("setup");
offerModels(providers, models, controls.model);
for (const [name, box] of Object.entries(ticks)) box.checked = controls[name];
[steps.value, steps.max] = [controls.steps, mostSteps];
const keep = () => send("controls", chosen());
for (const control of [provider, ...Object.values(ticks)]) control.addEventListener("change", keep);
for (const field of [model, steps]) field.addEventListener("input", keep);
startAppPane();
startConsent();
repeat(50, refresh);
