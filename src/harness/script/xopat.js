// Lends namespaces in xOpat's scripting manager. It keeps grants in memory only, so none outlives the page.

/** @type {any} */
const scripting = /** @type {any} */ (window).APPLICATION_CONTEXT?.Scripting;
const WORKER = "chatbot-tester";
/** @type {string[]} */
const lent = [];

/** @param {string[]} names */
function lend(names) {
  /** @type {{ namespace: string }[]} */
  const granted = scripting.getAllowedApiManifest().namespaces;
  for (const name of names.filter((name) => !granted.some(({ namespace }) => namespace === name))) {
    lent.push(name);
    scripting.grantNamespaceConsent(name, true);
  }
}

function giveBack() {
  for (const name of lent.splice(0)) scripting.grantNamespaceConsent(name, false);
}

/** @param {{ task: "list" | "manifest" | "execute" | "abort", names: string[], source: string }} order */
async function main({ task, names, source }) {
  if (!scripting) throw new Error("the page has no APPLICATION_CONTEXT.Scripting yet");
  if (task === "list") {
    /** @type {[string, { description?: string, sensitive?: boolean }][]} */
    const entries = Object.entries(scripting.getNamespaceConsentEntries());
    return entries.map(([namespace, { description, sensitive }]) => ({
      namespace,
      description,
      sensitive: Boolean(sensitive),
    }));
  }
  try {
    if (task === "abort") return scripting.getContext().abortScript?.(WORKER);
    lend(names);
    if (task === "manifest") return scripting.getAllowedApiManifest().namespaces;
    return await scripting.getContext().executeScript(source, { workerId: WORKER });
  } finally {
    giveBack();
  }
}
