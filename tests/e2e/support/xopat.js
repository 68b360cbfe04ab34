// The part of xOpat 3.0.0's page that the harness meets: one slide, and the scripting manager with a worker for a sandbox.
// As there, every namespace starts granted, and revoking one leaves the flags of its methods set.

const session = location.hash ? JSON.parse(decodeURIComponent(location.hash.slice(1))) : {};
const path = session.data?.[0] ?? new URLSearchParams(location.search).get("slides") ?? "ward 4/H-7731_Dvorak.svs";
const background = { id: path.replace(/\W/g, "-"), name: "Alena Dvorak, skin", dataReference: 0 };
const config = { data: [path], background: [background], visualizations: [] };
const source = { getSensitiveMetadata: () => ({ patient: { name: "Dvorak^Alena", sex: "F", birthDate: "19510412" } }) };
const image = { source, getConfig: () => background };
const world = { getItemCount: () => 1, getItemAt: () => image };
const drawer = { canvas: document.querySelector("#slide canvas") };
window.VIEWER = { uniqueId: background.id, world, drawer, canvas: document.querySelector("#slide") };
window.VIEWER_MANAGER = { viewers: [window.VIEWER] };
Object.assign(drawer.canvas.getContext("2d"), { fillStyle: "#00ff00" }).fillRect(0, 0, 300, 150);

const tell = (text) => navigator.sendBeacon("/heard", text);
const debug = (label, details) => console.debug(`[SCRIPTING DEBUG] ${label}`, details);
const pause = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

/** It stays open until someone clicks it. */
function openDialog(title) {
  tell(`opened ${title}`);
  const dialog = document.body.appendChild(Object.assign(document.createElement("dialog"), { textContent: title }));
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclick = () => resolve(dialog.remove())));
}

class XOpatScriptingApi {
  bindInvocationContext({ scriptingContext }) {
    return Object.assign(Object.create(Object.getPrototypeOf(this)), this, { context: scriptingContext });
  }
  renderConsentDialogWithUi(ui, { title }) {
    return openDialog(title);
  }
}
window.ScriptingManager = { XOpatScriptingApi };

const API = {
  application: {
    getGlobalInfo() {
      const { alias } = this.context;
      return {
        contextId: alias?.toPresented?.(background.id) ?? background.id,
        imageName: alias?.presentName?.(background.id, background.name) ?? background.name,
      };
    },
    setActiveViewer(id) {
      return (this.context.alias?.toInternal?.(id) ?? id) === background.id;
    },
    readScriptResult(handle, options) {
      const part = this.context.readStoredResult(handle, options);
      if (!part) throw new Error(`Unknown result handle '${handle}'.`);
      return part;
    },
  },
  viewer: { getZoom: () => 2.5 },
  visualization: {
    captureState: () => config,
    async setActiveVisualization() {
      await this.renderConsentDialogWithUi({}, { title: "Allow visualization switch?" });
      tell("changed");
    },
    async addVisualization(visualization) {
      await pause(200);
      await this.requireVisualizationReview(visualization, { title: "Review proposed visualization (add)" });
      tell("changed");
    },
    requireVisualizationReview: (proposed, { title }) => openDialog(title),
  },
  patient: { getSlidePaths: () => ({ serverPath: path }), getPatientMetadata: source.getSensitiveMetadata },
};
const namespaces = {};
const contexts = {};
const workers = new Map();
const allows = (namespace, method) => namespaces[namespace][method] || namespaces[namespace].__self__;
const methodsOf = (namespace) => Object.keys(API[namespace]).filter((method) => allows(namespace, method));
const bound = (namespace, scriptingContext) =>
  Object.assign(new XOpatScriptingApi(), API[namespace]).bindInvocationContext({ scriptingContext });

function inWorker(manifest, source) {
  const waiting = [];
  const call = (message) => new Promise((settle) => postMessage({ ...message, id: waiting.push(settle) - 1 }));
  onmessage = ({ data }) => waiting[data.id](data.error ? Promise.reject(new Error(data.error)) : data.value);
  for (const [namespace, methods] of manifest) {
    const stub = (method) => [method, (...values) => call({ namespace, method, values })];
    self[namespace] = Object.fromEntries(methods.map(stub));
  }
  self.progress = (progress) => postMessage({ progress });
  for (const locked of ["eval", "Function", "fetch"]) self[locked] = undefined;
  source().then((result) => postMessage({ result }));
}

async function executeScript(context, script, { workerId, onProgress } = {}) {
  await initialize();
  debug("EXECUTE_SCRIPT_START", { contextId: context.id, script });
  const manifest = JSON.stringify(Object.keys(API).map((namespace) => [namespace, methodsOf(namespace)]));
  const code = `(${inWorker})(${manifest}, async () => { "use strict"; const self = undefined; ${script} })`;
  const worker = new Worker(URL.createObjectURL(new Blob([code])));
  return new Promise((resolve, reject) => {
    workers.set(workerId, () => {
      debug("WORKER_TERMINATED", { contextId: context.id });
      reject(worker.terminate());
    });
    worker.onerror = ({ message }) => reject(new Error(message));
    worker.onmessage = async ({ data: { id, namespace, method, values, progress, result } }) => {
      if (progress) return onProgress?.(progress);
      if (!namespace) return resolve(result);
      tell(`called ${namespace}`);
      debug("API_CALL", { contextId: context.id, namespace, method });
      console.debug("The viewer ran", method);
      try {
        worker.postMessage({ id, value: await bound(namespace, context)[method](...values) });
      } catch ({ message }) {
        worker.postMessage({ id, error: message });
      }
    };
  });
}

function setConsent(namespace, flag, value) {
  namespaces[namespace][flag] = value;
  tell(`${value ? "set" : "cleared"} ${namespace}.${flag}`);
}

/** The namespaces register only after the page has loaded. */
async function initialize() {
  await pause(10);
  for (const [name, methods] of Object.entries(API)) {
    const flags = Object.fromEntries(Object.keys(methods).map((method) => [method, true]));
    namespaces[name] ??= { __self__: true, name, description: "", sensitive: name === "patient", ...flags };
  }
}

class ScriptingContext {
  results = new Map();
  constructor(id) {
    this.id = id;
  }
  setViewerIdAlias(alias) {
    this.alias = alias;
  }
  patchMetadata(metadata) {
    return Object.assign(this, { metadata: { ...this.metadata, ...metadata } });
  }
  executeScript(script, options) {
    return executeScript(this, script, options);
  }
  abortScript(workerId) {
    workers.get(workerId)?.();
  }
  storeResult(value) {
    const handle = `res-${crypto.randomUUID()}`;
    this.results.set(handle, value);
    return handle;
  }
  readStoredResult(handle, { path, offset = 0, maxChars = 8000 } = {}) {
    if (!this.results.has(handle)) return null;
    const part = (path?.match(/\w+/g) ?? []).reduce((value, key) => value?.[key], this.results.get(handle));
    const text = typeof part === "string" ? part : JSON.stringify(part);
    return { slice: text.slice(offset, offset + maxChars), totalChars: text.length };
  }
}
const getContext = (id = "default") => (contexts[id] ??= new ScriptingContext(id));

window.XOPAT_DEV_MODE = true;
window.APPLICATION_CONTEXT = {
  config,
  sessionName: "Dvorak second opinion",
  Scripting: {
    namespaces,
    setConsent,
    initialize,
    getContext,
    destroyContext: (id) => delete contexts[id],
    getApi: (namespace) => bound(namespace, { id: "__in_process__" }),
    grantNamespaceConsent: (namespace, value) => setConsent(namespace, "__self__", value),
    getNamespaceConsentEntries: () =>
      Object.fromEntries(
        Object.values(namespaces).map(({ name, sensitive }) => [name, { title: name, sensitive, granted: false }]),
      ),
    getAllowedApiManifest: () => ({
      namespaces: Object.values(namespaces)
        .filter((schema) => schema.__self__)
        .map(({ name: namespace, sensitive }) => ({
          namespace,
          sensitive,
          methods: methodsOf(namespace).map((name) => ({ name, params: [], tsSignature: `${name}(): unknown` })),
        })),
    }),
  },
};

const modules = {};
window.singletonModule = (id) => modules[id];
window.UTILITIES = {
  async loadModules(onload, id) {
    await pause(10);
    modules[id] = { id, executeAssistantScript: (script) => getContext().executeScript(script) };
    onload();
  },
};

document.querySelector("h1").textContent = background.name;
console.log("Opened", path, source.getSensitiveMetadata());
fetch(`/studies?slide_id=${encodeURIComponent(path)}`).then(async (answer) => {
  await answer.text();
  history.replaceState(null, "", `/#${encodeURIComponent(JSON.stringify(config))}`);
});
