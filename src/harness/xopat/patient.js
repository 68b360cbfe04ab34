// Finds what identifies a patient in xOpat's page: all that its `patient` namespace gives, and what it aliases.

const HIDING_ANIMATION = "chatbot-tester-labels";
/** Beside `dataID`, these say how to fetch a slide and not whose it is. */
const TECHNICAL_KEYS = ["protocol", "options"];

/** @param {any} value @param {number} depth @returns {string[]} */
function textsIn(value, depth = 0) {
  if (typeof value === "string" || typeof value === "number") return [String(value)];
  if (typeof value !== "object" || value === null || depth > 6) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    TECHNICAL_KEYS.includes(key) ? [] : textsIn(inner, depth + 1),
  );
}

/** A viewer that is still opening throws. @param {() => unknown} read */
function textsOf(read) {
  try {
    return textsIn(read());
  } catch {
    return [];
  }
}

/** @param {any} viewer @returns {any[]} */
const imagesOf = (viewer) =>
  Array.from({ length: viewer.world?.getItemCount() ?? 0 }, (_, index) => viewer.world.getItemAt(index));

function listIdentifiers() {
  const context = app.APPLICATION_CONTEXT;
  const viewers = openViewers();
  /** @type {any[]} */
  const backgrounds = context?.config?.background ?? [];
  const images = viewers.flatMap(imagesOf);
  return {
    viewers: viewers.map((viewer) => [
      ...textsOf(() => viewer.uniqueId),
      ...textsOf(() => imagesOf(viewer)[0].getConfig("background").name),
    ]),
    paths: [
      ...textsOf(() => context.config.data),
      ...backgrounds.flatMap((background) => textsOf(() => background.dataReference)),
    ],
    others: [
      ...backgrounds.flatMap((background) => textsOf(() => [background.id, background.name, background.sessionName])),
      ...textsOf(() => context.sessionName),
      ...images.flatMap((image) => textsOf(() => image.source.getSensitiveMetadata())),
    ],
  };
}

/** A slide's label bears the patient's name, so every image but the slides is hidden. @param {boolean} isHidden */
function hideLabels(isHidden) {
  for (const animation of document.getAnimations()) if (animation.id === HIDING_ANIMATION) animation.cancel();
  if (!isHidden) return;
  const slides = openViewers().map((viewer) => viewer.canvas);
  for (const image of document.querySelectorAll("img, canvas, [style*='url(']")) {
    if (!slides.some((slide) => slide?.contains(image))) {
      image.animate({ opacity: [0, 0] }, { id: HIDING_ANIMATION, duration: 60_000 });
    }
  }
}
