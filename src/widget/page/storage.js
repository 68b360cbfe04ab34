// The storage of a frame's origin, for a saved sign-in.

/** Null where it is denied, or is kept apart for the site that embeds the frame. */
function readStorage() {
  /** @param {Storage} area */
  const items = (area) =>
    Array.from({ length: area.length }, (_, index) => area.key(index) ?? "").map((name) => ({
      name,
      value: area.getItem(name),
    }));
  try {
    const site = location.hostname.split(".").slice(-2).join(".");
    const isEmbedded = [...location.ancestorOrigins].some((above) => !new URL(above).hostname.endsWith(site));
    if (isEmbedded || !origin.startsWith("http")) return null;
    return { origin, localStorage: items(localStorage), sessionStorage: items(sessionStorage) };
  } catch {
    return null;
  }
}
