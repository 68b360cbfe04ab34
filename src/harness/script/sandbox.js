// Sets up the sandbox. It has the language and nothing else; each call leaves through `leave`, and is checked outside.

/**
 * @param {(call: string) => string} leave
 * @param {string[]} namespaces
 * @param {() => Promise<unknown>} script
 */
async function runInSandbox(leave, namespaces, script) {
  /** @param {string} namespace @param {string} method @param {unknown} values */
  const call = (namespace, method, values) => {
    const { value, error } = JSON.parse(leave(JSON.stringify({ namespace, method, values: plain(values) })));
    if (error !== undefined) throw new Error(error);
    return value;
  };
  /** @param {string} namespace */
  const proxy = (namespace) =>
    new Proxy(Object.freeze({}), {
      get: (_, method) =>
        typeof method === "string" && method !== "then" && method !== "toJSON"
          ? async (/** @type {unknown[]} */ ...values) => call(namespace, method, values)
          : undefined,
    });
  Object.assign(globalThis, Object.fromEntries([...namespaces, "console"].map((name) => [name, proxy(name)])), {
    expect: expecting((stated) => call("", "expect", stated)),
  });
  return JSON.stringify(await ending(script));
}
