// What scripts have wherever they run: in the page, in our sandbox or in the app's own.

/** @typedef {{ value?: unknown, error?: string }} Ending */

/** @typedef {{ description: string, held: boolean, site: number | null, withdrawnBecause?: string }} Stated */

/**
 * Each call in a script was rewritten to `expect.at(site)(…)`. A site is told only when it is first reached.
 * @param {(stated: Stated) => void} record
 */
function expecting(record) {
  /** @type {any} */
  const reached = { __proto__: null };
  /** @param {number | null} site */
  const at = (site) => (/** @type {any} */ condition, /** @type {unknown} */ description) => {
    if (typeof description !== "string") throw new TypeError("write expect(condition, description)");
    if (typeof condition === "function" || typeof condition?.then === "function") {
      throw new TypeError("the condition of expect is a promise or a function, which would always hold; await it");
    }
    if (Array.isArray(condition))
      throw new TypeError("the condition of expect is a list, which would always hold; test its length");
    record({
      description: description.slice(0, 500),
      held: Boolean(condition),
      site: reached[`${site}`] ? null : site,
    });
    reached[`${site}`] = true;
    return Boolean(condition);
  };
  const expect = /** @type {any} */ (at(null));
  expect.at = at;
  expect.withdraw = (/** @type {unknown} */ description, /** @type {unknown} */ reason) => {
    if (typeof description !== "string" || typeof reason !== "string" || !description.trim() || !reason.trim()) {
      throw new TypeError("write expect.withdraw(description, reason)");
    }
    record({ description: description.slice(0, 500), held: false, site: null, withdrawnBecause: reason.slice(0, 500) });
  };
  return expect;
}

/** A copy of any value as JSON of a bounded size, with each cut marked. @param {unknown} whole */
function plain(whole) {
  let room = 1_000_000;
  let images = 8;
  /** @param {any} value @param {unknown[]} above @returns {unknown} */
  const copy = (value, above) => {
    room -= 8;
    if (typeof value === "string") {
      if (value.startsWith("data:image/") && value.length < 5_000_000 && images-- > 0) return value;
      const most = Math.max(room, 200);
      room -= Math.min(value.length, most);
      const text = value.length > most ? `${value.slice(0, most)}[… ${value.length - most} more characters]` : value;
      return text.toWellFormed();
    }
    if (typeof value === "function") return `[function ${value.name}]`;
    if (value === undefined || value === null) return null;
    if (typeof value !== "object") return typeof value === "boolean" || Number.isFinite(value) ? value : String(value);
    if (above.includes(value)) return "[circular]";
    if (above.length > 30) return "[… nested deeper]";
    /** @param {() => unknown} read */
    const inner = (read) => {
      try {
        return copy(read(), [...above, value]);
      } catch {
        return "[unreadable]";
      }
    };
    if (typeof value.then === "function") return "[a promise; await it]";
    if (value instanceof Error) return inner(() => worded(value));
    if (typeof value.bodyUsed === "boolean")
      return `[a response with status ${value.status}; await its text() or json()]`;
    if (typeof value.nodeType === "number") return inner(() => value.outerHTML?.slice(0, 500) ?? value.textContent);
    if (typeof value.toJSON === "function") return inner(() => value.toJSON());
    if (typeof value[Symbol.iterator] === "function") {
      const items = [];
      for (const item of value) {
        if (room < 0 || items.length >= 5000) {
          return [...items, `[… ${(value.length ?? value.size ?? items.length + 1) - items.length} more items]`];
        }
        items.push(inner(() => item));
      }
      return items;
    }
    const keys = Object.keys(value);
    const fields = [];
    for (const key of keys) {
      if (room < 0 || fields.length >= 5000) break;
      fields.push([key.slice(0, 200).toWellFormed(), inner(() => value[key])]);
    }
    if (fields.length < keys.length) fields.push(["…", `[… ${keys.length - fields.length} more keys]`]);
    return Object.fromEntries(fields);
  };
  return copy(whole, []);
}

/** An error with the frames of its stack that are in the script or in the app. @param {any} error */
function worded(error) {
  const frames = String(error?.stack ?? "").match(/^\s+at .*(script:\d|https?:).*$/gm) ?? [];
  const message = error instanceof Error || typeof error !== "object" ? String(error) : JSON.stringify(plain(error));
  return [message.slice(0, 10_000), ...frames.slice(0, 6)].join("\n").toWellFormed();
}

/** @param {() => Promise<unknown>} script @returns {Promise<Ending>} */
async function ending(script) {
  try {
    const value = await script();
    return value === undefined ? {} : { value: plain(value) };
  } catch (error) {
    return { error: worded(error) };
  }
}
