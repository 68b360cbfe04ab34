// What `inspectRuntime` reports. It runs in the page's own world, where the app's globals are.

/** @returns {object} */
function main() {
  const app = /** @type {any} */ (window);
  // The browser's own properties of a window are accessors or native functions.
  /** @param {[string, PropertyDescriptor]} property */
  const isAdded = ([name, { enumerable, value }]) =>
    enumerable &&
    value != null &&
    !/^(\d+|chrome)$/.test(name) &&
    !String(value.call && value).includes("[native code]");
  const globals = Object.entries(Object.getOwnPropertyDescriptors(window)).filter(isAdded);
  /** @param {object | undefined} object */
  const keys = (object) => Object.keys(object ?? {}).sort();
  const facts = {
    location: { href: location.href, pathname: location.pathname },
    devMode: true,
    title: document.title,
    globals: globals.map(([name]) => name).sort(),
    localStorageKeys: keys(localStorage),
    sessionStorageKeys: keys(sessionStorage),
  };
  if (!app.APPLICATION_CONTEXT) return facts;
  /** @type {any[]} */
  const viewers = app.VIEWER_MANAGER?.viewers ?? [];
  const tabs = [...document.querySelectorAll("[role=tab]")].slice(0, 40);
  return {
    ...facts,
    moduleExports: keys(app.xmodules),
    pluginExports: keys(app.xplugins),
    viewers: viewers.map(({ uniqueId, id, element, container }) => ({
      id: uniqueId ?? id,
      elementId: element?.id,
      containerId: container?.id,
    })),
    activeViewerId: app.VIEWER?.uniqueId ?? app.VIEWER?.id ?? null,
    layoutTabs: tabs.map((tab) => tab.textContent?.trim().slice(0, 120)),
  };
}
