// Recognises xOpat's page and describes it. The files of this folder are joined into one scope, this one first.

const app = /** @type {any} */ (window);

/** @returns {any[]} */
const openViewers = () => app.VIEWER_MANAGER?.viewers ?? [];

function isXopat() {
  return Boolean(app.APPLICATION_CONTEXT?.Scripting);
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
