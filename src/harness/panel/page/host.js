// Talks to the program that serves this page.

import { complain } from "./elements.js";

/** Throws the program's own words when it refuses. @param {string} route @param {unknown} [body] @returns {Promise<any>} */
export async function ask(route, body) {
  const sending = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  // A change of the controls must arrive even if the page is reloaded at once.
  const response = await fetch(route, body === undefined ? {} : { ...sending, keepalive: route === "controls" });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text ? JSON.parse(text) : null;
}

/** Whether the command was accepted. A refusal is shown. @param {string} route @param {unknown} body */
export async function send(route, body = null) {
  complain("");
  try {
    await ask(route, body);
    return true;
  } catch (error) {
    complain(error instanceof Error ? error.message : String(error));
    return false;
  }
}

/** Repeats `work` while the page is in view, and more slowly after a failure. @param {number} pause @param {() => Promise<void>} work */
export async function repeat(pause, work) {
  for (;;) {
    const hasFailed = !document.hidden && (await work().catch(() => true));
    await new Promise((wake) => setTimeout(wake, hasFailed ? 2000 : pause));
  }
}
