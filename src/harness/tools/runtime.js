// What `inspectRuntime` reports. It runs in the page's own world, where the app's globals are.

/** @returns {object} */
function main() {
  // The browser's own properties of a window are accessors or native functions.
  /** @param {[string, PropertyDescriptor]} property */
  const isAdded = ([name, { enumerable, value }]) =>
    enumerable &&
    value != null &&
    !/^(\d+|chrome)$/.test(name) &&
    !String(value.call && value).includes("[native code]");
  const globals = Object.entries(Object.getOwnPropertyDescriptors(window)).filter(isAdded);
  return {
    location: { href: location.href, pathname: location.pathname },
    devMode: true,
    title: document.title,
    globals: globals.map(([name]) => name).sort(),
    localStorageKeys: Object.keys(localStorage ?? {}).sort(),
    sessionStorageKeys: Object.keys(sessionStorage ?? {}).sort(),
  };
}
