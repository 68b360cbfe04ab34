// Recognises xOpat's page and describes it. The files of this folder are joined into one scope, this one first.

const app = /** @type {any} */ (window);
/** Tissue hardly compresses, and a larger PNG of it could be too large to attach. */
const MAX_PICTURE_PIXELS = 1_000_000;

/** @returns {any[]} */
const openViewers = () => app.VIEWER_MANAGER?.viewers ?? [];

/**
 * Puts `wrapper` in front of a method, if there is one.
 * @param {any} owner @param {string} name
 * @param {(callOriginal: () => any, values: any[]) => unknown} wrapper
 * @returns {() => void} removes the wrapper, or turns it off if the page has wrapped the method since
 */
function wrapMethod(owner, name, wrapper) {
  const original = owner?.[name];
  if (typeof original !== "function") return () => {};
  let isActive = true;
  /** @this {unknown} @param {unknown[]} values */
  function wrapped(...values) {
    const callOriginal = () => original.apply(this, values);
    return isActive ? wrapper(callOriginal, values) : callOriginal();
  }
  owner[name] = wrapped;
  return () => {
    isActive = false;
    if (owner[name] === wrapped) owner[name] = original;
  };
}

function isXopat() {
  return Boolean(app.APPLICATION_CONTEXT?.Scripting);
}

/** The canvas on which the active viewer draws its slide. Panels, names and labels are other elements. */
function viewerPicture() {
  const drawn = app.VIEWER?.drawer?.canvas;
  if (!(drawn instanceof HTMLCanvasElement) || !drawn.width || !drawn.height) return null;
  const scale = Math.min(1, Math.sqrt(MAX_PICTURE_PIXELS / (drawn.width * drawn.height)));
  const copy = document.createElement("canvas");
  [copy.width, copy.height] = [Math.ceil(drawn.width * scale), Math.ceil(drawn.height * scale)];
  copy.getContext("2d")?.drawImage(drawn, 0, 0, copy.width, copy.height);
  try {
    return copy.toDataURL("image/png");
  } catch {
    // Tiles from another origin can make a canvas unreadable.
    return null;
  }
}

/** What `inspectRuntime` reports beyond the general fields. */
function runtimeFields() {
  if (!app.APPLICATION_CONTEXT) return {};
  const tabs = [...document.querySelectorAll("[role=tab]")].slice(0, 40);
  return {
    moduleExports: Object.keys(app.xmodules ?? {}).sort(),
    pluginExports: Object.keys(app.xplugins ?? {}).sort(),
    viewers: openViewers().map(({ uniqueId, id, element, container }) => ({
      id: uniqueId ?? id,
      elementId: element?.id,
      containerId: container?.id,
    })),
    activeViewerId: app.VIEWER?.uniqueId ?? app.VIEWER?.id ?? null,
    layoutTabs: tabs.map((tab) => tab.textContent?.trim().slice(0, 120)),
  };
}
