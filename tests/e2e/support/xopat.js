// The part of xOpat 3.0.0's page that the harness meets: one slide, and the scripting manager with a worker for a sandbox.
// As there, every namespace starts granted, and revoking one leaves the flags of its methods set.

const path = new URLSearchParams(location.search).get("slides") ?? "ward 4/H-7731_Dvorak.svs";
const background = { id: path.replace(/\W/g, "-"), name: "Alena Dvorak, skin", dataReference: 0 };
const source = { getSensitiveMetadata: () => ({ patient: { name: "Dvorak^Alena", sex: "F", birthDate: "19510412" } }) };
const image = { source, getConfig: () => background };
const world = { getItemCount: () => 1, getItemAt: () => image };
window.VIEWER = { uniqueId: background.id, world, canvas: document.querySelector("#slide") };
window.VIEWER_MANAGER = { viewers: [window.VIEWER] };

const API = {
  application: {
    getGlobalInfo: ({ alias }) => ({
      contextId: alias?.toPresented?.(background.id) ?? background.id,
      imageName: alias?.presentName?.(background.id, background.name) ?? background.name,
    }),
    setActiveViewer: ({ alias }, id) => (alias?.toInternal?.(id) ?? id) === background.id,
  },
  viewer: { getZoom: () => 2.5 },
  patient: { getSlidePaths: () => ({ serverPath: path }), getPatientMetadata: source.getSensitiveMetadata },
};
const namespaces = {};
const contexts = {};
const workers = new Map();
const tell = (text) => navigator.sendBeacon("/heard", text);
const allows = (namespace, method) => namespaces[namespace][method] || namespaces[namespace].__self__;
const methodsOf = (namespace) => Object.keys(API[namespace]).filter((method) => allows(namespace, method));

function inWorker(manifest, source) {
  const waiting = [];
  const call = (message) => new Promise((settle) => postMessage({ ...message, id: waiting.push(settle) - 1 }));
  onmessage = ({ data }) => waiting[data.id](data.value);
  for (const [namespace, methods] of manifest) {
    const stub = (method) => [method, (value) => call({ namespace, method, value })];
    self[namespace] = Object.fromEntries(methods.map(stub));
  }
  self.progress = (progress) => postMessage({ progress });
  for (const locked of ["eval", "Function", "fetch"]) self[locked] = undefined;
  source().then((result) => postMessage({ result }));
}

const executeScript = (context, source, { workerId, onProgress }) =>
  new Promise((resolve, reject) => {
    const manifest = JSON.stringify(Object.keys(API).map((namespace) => [namespace, methodsOf(namespace)]));
    const code = `(${inWorker})(${manifest}, async () => { "use strict"; const self = undefined; ${source} })`;
    const worker = new Worker(URL.createObjectURL(new Blob([code])));
    workers.set(workerId, () => reject(worker.terminate()));
    worker.onerror = ({ message }) => reject(new Error(message));
    worker.onmessage = ({ data: { id, namespace, method, value, progress, result } }) => {
      if (progress) return onProgress?.(progress);
      if (!namespace) return resolve(result);
      tell(`called ${namespace}`);
      worker.postMessage({ id, value: API[namespace][method](context, value) });
    };
  });

function setConsent(namespace, flag, value) {
  namespaces[namespace][flag] = value;
  tell(`${value ? "set" : "cleared"} ${namespace}.${flag}`);
}

function register() {
  for (const [name, methods] of Object.entries(API)) {
    const flags = Object.fromEntries(Object.keys(methods).map((method) => [method, true]));
    namespaces[name] ??= { __self__: true, name, description: "", sensitive: name === "patient", ...flags };
  }
}

window.XOPAT_DEV_MODE = true;
window.APPLICATION_CONTEXT = {
  config: { data: [path], background: [background] },
  sessionName: "Dvorak second opinion",
  Scripting: {
    namespaces,
    setConsent,
    initialize: async () => register(),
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
    getContext: (id = "default") =>
      (contexts[id] ??= {
        setViewerIdAlias: (alias) => (contexts[id].alias = alias),
        executeScript: (source, options) => executeScript(contexts[id], source, options),
        abortScript: (workerId) => workers.get(workerId)?.(),
      }),
  },
};
register();

document.querySelector("h1").textContent = background.name;
console.log("Opened", path, source.getSensitiveMetadata());
fetch(`/studies?slide_id=${encodeURIComponent(path)}`).then((answer) => answer.text());
history.replaceState(null, "", `/#${encodeURIComponent(JSON.stringify(window.APPLICATION_CONTEXT.config))}`);
