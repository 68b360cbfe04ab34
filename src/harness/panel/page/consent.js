// The dialog in which a user grants sensitive namespaces.

import { byId, complain, make } from "./elements.js";
import { ask, send } from "./host.js";

/** @typedef {{ name: string, description: string | null, standing: string, isLent: boolean, isPrivateData: boolean }} Namespace */

const dialog = byId("consent", HTMLDialogElement);
const mode = byId("consent-mode", HTMLSelectElement);
const list = byId("namespaces", HTMLElement);

/** @param {Namespace} namespace */
function row({ name, description, standing, isLent, isPrivateData }) {
  const sensitive = standing === "sensitive";
  const box = Object.assign(make("input", ""), { type: "checkbox", name, checked: isLent, disabled: !sensitive });
  const mark = make("span", sensitive ? "bad" : "", standing);
  const item = make("li", "", make("label", "", box, make("code", "", name), mark), make("p", "", description ?? ""));
  // Only the grant of private data limits a host script, so any other box would mislead.
  item.hidden = byId("mode", HTMLSelectElement).value === "host" && !isPrivateData;
  return item;
}

async function draw() {
  /** @type {{ mode: string, namespaces: Namespace[] }} */
  const consent = await ask("consent");
  const focused = document.activeElement?.getAttribute("name");
  mode.value = consent.mode;
  list.replaceChildren(...consent.namespaces.map(row));
  [...list.querySelectorAll("input")].find((box) => box.name === focused)?.focus();
}

export function startConsent() {
  byId("open-consent", HTMLElement).onclick = () =>
    draw().then(
      () => dialog.showModal(),
      (error) => complain(error.message),
    );
  dialog.onchange = async ({ target }) => {
    const granted = [...list.querySelectorAll("input")]
      .filter((box) => box.checked && !box.disabled)
      .map((box) => box.name);
    await send("consent", { mode: target === mode ? mode.value : "custom", granted });
    await draw();
  };
}
