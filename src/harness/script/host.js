// Runs a host script in the page. Its calls wait in a queue that only this closure and the host's handle can reach, so
// the page's own scripts can neither call a helper nor forge a call. They may have replaced any built-in function, so
// nothing of the closure is ever passed to one, or is the `this` of a function that came from one.

/**
 * @param {(scope: object) => () => Promise<unknown>} bind gives the script its names
 * @param {{ origin: string, helpers: string[], usedVariables: string[] }} setup
 * @param {(run: (variables: object) => Promise<unknown>, signal: AbortSignal, usedVariables: string[]) => Promise<unknown>} wrapper
 *   runs the script with the variables of the app's adapter
 */
function runInPage(bind, { origin, helpers, usedVariables }, wrapper) {
  if (location.origin !== origin) throw new Error("the page has left the app");
  /** @type {any} */
  const state = { __proto__: null, posted: 0, taken: 0, unanswered: 0, wake: null, calls: { __proto__: null } };
  /** @type {any} */
  const waiting = { __proto__: null };
  const stop = new AbortController();

  /** @param {string} name @param {unknown} values */
  const post = (name, values) => {
    const id = state.posted++;
    state.calls[id] = { __proto__: null, id, name, values };
    const { wake } = state;
    wake?.();
    return id;
  };

  const take = () => {
    const call = state.calls[state.taken];
    delete state.calls[state.taken++];
    return call;
  };

  /** An element is passed as a selector, by a mark that it bears for the time of the call. */
  const MARK = "data-chatbot-tester";
  /** @param {string} name */
  const helper =
    (name) =>
    async (/** @type {unknown[]} */ ...values) => {
      stop.signal.throwIfAborted();
      const element = values[0] instanceof Element ? values[0] : null;
      element?.setAttribute(MARK, state.posted);
      if (element) values[0] = `[${MARK}="${state.posted}"]`;
      const id = post(name, values);
      state.unanswered += 1;
      const { value, error } = await new Promise((settle) => (waiting[id] = settle));
      state.unanswered -= 1;
      element?.removeAttribute(MARK);
      if (error !== undefined) throw new Error(error);
      return value;
    };

  /** A loop that waits on one of these ends with the script. @param {"setTimeout" | "setInterval" | "requestAnimationFrame"} name */
  const timer =
    (name) =>
    (/** @type {Function} */ callback, /** @type {any[]} */ ...rest) =>
      /** @type {Function} */ (window[name])(
        (/** @type {unknown[]} */ ...values) => stop.signal.aborted || callback(...values),
        ...rest,
      );

  /** An element's own `click()` works where no person could click. Apps use it too, so the caller decides. @param {Event} event */
  const noteHiddenClick = (event) => {
    const target = /** @type {HTMLInputElement} */ (event.composedPath()[0]);
    if (event.isTrusted || !(target instanceof Element)) return;
    const isShown = [target, ...(target.labels ?? [])].some((one) => one.checkVisibility({ visibilityProperty: true }));
    const caller = /host-script:|https?:/.exec(new Error().stack ?? "")?.[0];
    if (!isShown && caller === "host-script:") {
      state.hiddenClick = `The script clicked a hidden <${target.localName}>, which no person could.`;
    }
  };

  /** @type {any} */
  const host = { __proto__: null };
  for (let index = 0; index < helpers.length; index += 1) host[helpers[index]] = helper(helpers[index]);
  const scope = {
    __proto__: null,
    ...host,
    host,
    signal: stop.signal,
    // Those that held must leave room for one that did not.
    expect: expecting((stated) => {
      if (stated.site !== null || state.posted - state.taken < (stated.held ? 5000 : 6000)) post("expect", stated);
    }),
    setTimeout: timer("setTimeout"),
    setInterval: timer("setInterval"),
    requestAnimationFrame: timer("requestAnimationFrame"),
  };
  const script = () =>
    wrapper((variables) => bind({ __proto__: null, ...scope, ...variables })(), stop.signal, usedVariables);

  return {
    __proto__: null,
    async start() {
      addEventListener("click", noteHiddenClick, { capture: true, signal: stop.signal });
      const result = await ending(script);
      // A call that was not awaited may still lead to an `expect`.
      while (state.unanswered && !result.error) await new Promise((wake) => setTimeout(wake, 20));
      removeEventListener("click", noteHiddenClick, { capture: true });
      post("end", state.hiddenClick ? { error: state.hiddenClick } : result);
    },
    /** Takes the answer to the last call, and gives the next call. @param {{ id: number } | null} answer */
    async next(answer) {
      const settle = answer && waiting[answer.id];
      settle?.(answer);
      if (answer) delete waiting[answer.id];
      while (state.taken === state.posted) await new Promise((wake) => (state.wake = wake));
      const call = take();
      if (call.name !== "expect") return call;
      // Expectations need no answer, so all that wait leave together. A loop may state thousands.
      /** @type {any} */
      const batch = { __proto__: null, 0: call.values };
      for (let index = 1; state.calls[state.taken]?.name === "expect"; index += 1) batch[index] = take().values;
      return { __proto__: null, id: call.id, name: "expect", values: batch };
    },
    abort: () => stop.abort(),
  };
}
