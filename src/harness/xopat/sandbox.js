// Runs scripts in xOpat's sandbox with the allowed namespaces and no others. xOpat grants every namespace when it
// registers, so its own flags say nothing of the user's consent. They are in memory only, and are restored afterwards.

const scripting = app.APPLICATION_CONTEXT?.Scripting;
/** The id of our context and of its worker. */
const CONTEXT_ID = "chatbot-tester";
const MOST_HELD = 1000;
/** As many results as xOpat keeps. */
const MAX_HANDLES = 32;
/** @type {(() => void)[]} */
const undoSteps = [];
/** @type {Stated[]} */
const stated = [];

/** @param {string[]} names */
function allowOnly(names) {
  /** @type {{ namespace: string }[]} */
  const granted = scripting.getAllowedApiManifest().namespaces;
  for (const name of Object.keys(scripting.getNamespaceConsentEntries())) {
    const [isAllowed, wasGranted] = [names.includes(name), granted.some(({ namespace }) => namespace === name)];
    if (isAllowed !== wasGranted) {
      undoSteps.push(() => scripting.grantNamespaceConsent(name, wasGranted));
      scripting.grantNamespaceConsent(name, isAllowed);
    }
    if (isAllowed) continue;
    // Revoking a namespace only hides it from the manifest. A method answers for as long as its own flag is set.
    for (const [method, flag] of Object.entries(scripting.namespaces[name])) {
      if (flag !== true || method === "sensitive") continue;
      undoSteps.push(() => scripting.setConsent(name, method, true));
      scripting.setConsent(name, method, false);
    }
  }
}

/** A viewer's id is made from its slide's path, so scripts know it by its place. @param {boolean} isAnonymous */
function aliases(isAnonymous) {
  /** @returns {string[]} */
  const ids = () => openViewers().map((viewer) => viewer.uniqueId);
  /** @param {string} id */
  const handleOf = (id) => (ids().includes(id) ? `viewer-${ids().indexOf(id) + 1}` : "[patient data]");
  /** @param {string} handle */
  const toInternal = (handle) => ids().find((id) => handleOf(id) === handle) ?? handle;
  return isAnonymous ? { toInternal, toPresented: handleOf, presentName: handleOf } : { toInternal };
}

/** In development mode, xOpat logs each run of its sandbox, with our wrapper's source and each call's raw result. */
function muteOurDebugLines() {
  return wrapMethod(console, "debug", (log, [label, details]) => {
    const isOurs =
      typeof label === "string" && label.startsWith("[SCRIPTING DEBUG]") && details?.contextId === CONTEXT_ID;
    if (!isOurs) log();
  });
}

/** The results that a context has stored must not outlast a grant under which they were read. @param {string[]} names */
function contextFor(names) {
  /** @type {string[]} */
  const earlier = scripting.getContext(CONTEXT_ID).metadata?.namespaces ?? [];
  if (earlier.some((name) => !names.includes(name))) scripting.destroyContext(CONTEXT_ID);
  return scripting.getContext(CONTEXT_ID).patchMetadata({ namespaces: names });
}

/** xOpat's handles are random, which would break a replay, so scripts know them by number. @param {unknown} result */
function storeResult(result) {
  const context = scripting.getContext(CONTEXT_ID);
  const { count = 0, newest = [] } = context.metadata?.handles ?? {};
  const handle = `res-${count + 1}`;
  const kept = [...newest, [handle, context.storeResult(result)]].slice(-MAX_HANDLES);
  context.patchMetadata({ handles: { count: count + 1, newest: kept } });
  const read = Object.getPrototypeOf(context).readStoredResult;
  context.readStoredResult = (/** @type {string} */ given, /** @type {object} */ options) =>
    read.call(context, new Map(kept).get(given), options);
  return handle;
}

/** @param {Stated} expectation */
function recordExpectation(expectation) {
  if (stated.length < (expectation.held && expectation.site === null ? MOST_HELD : 5 * MOST_HELD)) {
    stated.push(expectation);
  }
}

/** @param {{ task: "list" | "manifest" | "execute" | "abort", names: string[], source: string, isAnonymous: boolean }} request */
async function sandboxTask({ task, names, source, isAnonymous }) {
  if (!scripting && task === "list") return [];
  if (!scripting) throw new Error("the page has no APPLICATION_CONTEXT.Scripting, which only a loaded viewer has");
  // A namespace that registered after we had looked would be granted.
  if (task !== "abort") await scripting.initialize();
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
    if (task === "abort") {
      scripting.getContext(CONTEXT_ID).abortScript(CONTEXT_ID);
      return { stated };
    }
    allowOnly(names);
    if (task === "manifest") return scripting.getAllowedApiManifest().namespaces;
    undoSteps.push(muteOurDebugLines(), declineConsentDialogs());
    const context = contextFor(names);
    context.setViewerIdAlias(aliases(isAnonymous));
    const done = context.executeScript(source, { workerId: CONTEXT_ID, onProgress: recordExpectation });
    return { stated, ending: await done.catch((/** @type {unknown} */ error) => ({ error: worded(error) })) };
  } finally {
    for (const undo of undoSteps.splice(0)) undo();
  }
}
