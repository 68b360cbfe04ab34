// Runs among the page's own scripts, and notes what they have scheduled. It changes neither when nor whether that runs.

(() => {
  "use strict";
  const MOST_TIMERS = 5000;
  const LONGEST_CHIME_SECONDS = 3;
  /** Taken now, since a page may replace them. */
  const [now, stringify, Notice, Trace] = [performance.now.bind(performance), JSON.stringify, CustomEvent, Error];
  /**
   * @typedef {object} Timer
   * @property {number} set @property {number} due @property {number | null} ticked @property {number | null} period
   * @property {number} delay
   * @property {Function | Error | null} [origin] Its task or its stack, if it fires once and might bring a message.
   */
  /** @type {Map<string, Timer>} */
  const timers = new Map();
  /** @type {(task: Function) => string} */
  const sourceOf = Function.prototype.call.bind(Function.prototype.toString);
  let isBlind = false;
  /** A timer is firing that was set because something scrolled or changed its size. */
  let isAboutLayout = false;

  /**
   * @param {any} owner @param {string} name
   * @param {(call: (args: any[]) => any, args: any[], self: any) => any} around
   */
  function observe(owner, name, around) {
    if (typeof owner?.[name] !== "function") return;
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, args) => around((passed) => Reflect.apply(original, self, passed), args, self),
    });
  }

  /** @param {string} start @param {string} stop @param {string} pool Timeouts and intervals share their ids. */
  function track(start, stop, pool) {
    observe(window, start, (call, [task, ...rest]) => {
      isBlind ||= typeof task !== "function" || timers.size >= MOST_TIMERS;
      if (isBlind) return call([task, ...rest]);
      const delay = pool === "timer" ? Math.max(Number(rest[0]) || 0, 0) : 0;
      const period = start === "setInterval" ? delay : null;
      const isForLayout = isAboutLayout || ["scroll", "scrollend", "resize"].includes(window.event?.type ?? "");
      const origin = period === null && delay > 0 && !isForLayout ? originOf(task) : null;
      /** @type {Timer} */
      const timer = { set: now(), due: now() + delay, ticked: null, period, delay, origin };
      /** @this {unknown} @param {unknown[]} args */
      function run(...args) {
        if (period === null) timers.delete(pool + id);
        else [timer.ticked, timer.due] = [now(), now() + period];
        isAboutLayout = isForLayout;
        try {
          return Reflect.apply(task, this, args);
        } finally {
          isAboutLayout = false;
        }
      }
      const id = call([run, ...rest]);
      timers.set(pool + id, timer);
      return id;
    });
    observe(window, stop, (call, args) => (timers.delete(pool + args[0]), call(args)));
  }

  track("setTimeout", "clearTimeout", "timer");
  track("setInterval", "clearInterval", "timer");
  track("requestAnimationFrame", "cancelAnimationFrame", "frame");
  track("requestIdleCallback", "cancelIdleCallback", "idle");
  // What these bring about comes with no timer and no request.
  for (const [owner, name] of [
    [window.RTCPeerConnection?.prototype, "setLocalDescription"],
    [Reflect.get(window, "Scheduler")?.prototype, "postTask"],
    [Reflect.get(window, "GPU")?.prototype, "requestAdapter"],
  ]) {
    observe(owner, name, (call, args) => ((isBlind = true), call(args)));
  }

  /** @type {Set<HTMLMediaElement>} */
  const played = new Set();
  observe(HTMLMediaElement.prototype, "play", (call, args, media) => {
    for (const earlier of played) if (earlier.paused || earlier.error) played.delete(earlier);
    return (played.add(media), call(args));
  });

  let hasSpoken = false;
  observe(window.SpeechSynthesis?.prototype, "speak", (call, args) => ((hasSpoken = true), call(args)));
  const isSpeaking = () => hasSpoken && (speechSynthesis.speaking || speechSynthesis.pending);

  /** A chime matters only when it ends, but anything longer may have words that keep pace with it. @returns {Timer[]} */
  function sounds() {
    const left = (/** @type {HTMLMediaElement} */ media) =>
      media.duration < LONGEST_CHIME_SECONDS ? (media.duration - media.currentTime) * 1000 : 0;
    const playing = [...played].filter((media) => !media.paused && !media.error);
    return playing.map((media) => ({ set: now(), due: now() + left(media), ticked: null, period: null, delay: 0 }));
  }

  const ownSetTimeout = window.setTimeout;

  /** A promise's own function, and that of a library which wraps every timer, say nothing of the purpose. @param {Function} task */
  function originOf(task) {
    return window.setTimeout !== ownSetTimeout || sourceOf(task).includes("[native code]") ? new Trace() : task;
  }

  /** The same for all timers with one purpose, or 0 if the page keeps no stacks. @param {Function | Error} origin */
  function hashOf(origin) {
    const text = typeof origin === "function" ? sourceOf(origin) : String(origin.stack);
    if (typeof origin !== "function" && text.split("\n").length < 6) return 0;
    return [...text.slice(0, 5000)].reduce((hash, sign) => (Math.imul(hash, 31) + sign.charCodeAt(0)) >>> 0, 0);
  }

  addEventListener("chatbot-tester:timers?", () => {
    const at = now();
    const soonest = [...timers.values(), ...sounds()].sort((one, other) => one.due - other.due).slice(0, 100);
    const listed = soonest.map(({ set, due, ticked, period, delay, origin }) => ({
      delay: origin ? Math.round(Math.min(delay, 1e9)) : 0,
      origin: origin ? hashOf(origin) : 0,
      due_in: Math.round(Math.min(Math.max(due - at, 0), 1e9)),
      age: Math.max(Math.round(at - set), 0),
      repeats: period !== null,
      last_tick: period === null || ticked === null ? null : Math.round(at - ticked),
    }));
    dispatchEvent(new Notice("chatbot-tester:timers", { detail: stringify(isBlind || isSpeaking() ? null : listed) }));
  });
})();
