// Gives a host script what it has in xOpat's own testing module, beyond the helpers and the page's globals.

const CHAT_MODULE = "vercel-ai-chat-sdk";
const MODULE_LOAD_TIMEOUT = 15_000;

/** A page loads the module only if a plugin requires it. */
async function loadChatModule() {
  if (!app.singletonModule) return null;
  await new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`xOpat's module ${CHAT_MODULE} did not load`)), MODULE_LOAD_TIMEOUT);
    if (app.singletonModule(CHAT_MODULE)) resolve(null);
    else app.UTILITIES.loadModules(resolve, CHAT_MODULE);
  });
  return app.singletonModule(CHAT_MODULE) ?? null;
}

/**
 * @param {(variables: object) => Promise<unknown>} run
 * @param {AbortSignal} signal
 * @param {string[]} usedVariables
 */
async function aroundHostScript(run, signal, usedVariables) {
  // Loading the module adds its panel to the page, so it is loaded only for a script that names it.
  const chatModule = usedVariables.includes("chatModule") ? await loadChatModule() : null;
  signal.throwIfAborted();
  const allowDialogs = declineConsentDialogs();
  signal.addEventListener("abort", allowDialogs);
  try {
    return await run({ chatModule });
  } finally {
    allowDialogs();
  }
}
