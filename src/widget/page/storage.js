// The storage of a frame's origin, for a saved sign-in.

/** @typedef {{ name: string, value: string }[]} StoredItems */

/** Null where it is denied. A browser keeps a frame's storage apart for each site that embeds it. */
function readStorage() {
  /** @param {Storage} area */
  const items = (area) =>
    Array.from({ length: area.length }, (_, index) => area.key(index) ?? "").map((name) => ({
      name,
      value: area.getItem(name),
    }));
  try {
    if (!origin.startsWith("http")) return null;
    const top = [...location.ancestorOrigins].at(-1);
    return {
      origin,
      topLevelOrigin: top === origin ? undefined : top,
      localStorage: items(localStorage),
      sessionStorage: items(sessionStorage),
    };
  } catch {
    return null;
  }
}

/** False where it is denied or full. @param {{ origin: string, localStorage: StoredItems, sessionStorage: StoredItems }} saved */
function writeStorage(saved) {
  try {
    if (origin !== new URL(saved.origin).origin) return false;
    for (const { name, value } of saved.localStorage) localStorage.setItem(name, value);
    for (const { name, value } of saved.sessionStorage) sessionStorage.setItem(name, value);
    return true;
  } catch {
    return false;
  }
}

/** Loads an address in the document's only frame. @param {string} address @returns {Promise<void>} */
function embed(address) {
  const frame = Object.assign(document.createElement("iframe"), { src: address });
  return new Promise((loaded) => {
    frame.onload = () => loaded();
    document.documentElement.replaceChildren(frame);
  });
}
