// The part of xOpat's page that the harness meets: its scripting manager, with a worker for a sandbox.

const API = {
  viewer: { description: "The active viewer.", sensitive: false, methods: { getZoom: () => 2.5 } },
  patient: { description: "Who the slide is from.", sensitive: true, methods: { getName: () => "Test Patient" } },
};
const granted = new Set();
const workers = new Map();
const tell = (text) => navigator.sendBeacon("/heard", text);

function inWorker(source) {
  const waiting = [];
  const call = (message) => new Promise((...settle) => postMessage({ ...message, id: waiting.push(settle) - 1 }));
  onmessage = ({ data }) => waiting[data.id][data.error ? 1 : 0](data.error ? new Error(data.error) : data.value);
  for (const namespace of ["viewer", "patient"]) {
    self[namespace] = new Proxy({}, { get: (_, method) => () => call({ namespace, method }) });
  }
  for (const locked of ["eval", "Function", "fetch"]) self[locked] = undefined;
  source().then((result) => postMessage({ result }));
}

const executeScript = (source, { workerId }) =>
  new Promise((resolve, reject) => {
    const worker = new Worker(
      URL.createObjectURL(new Blob([`(${inWorker})(async () => { "use strict"; ${source} })`])),
    );
    workers.set(workerId, () => reject(worker.terminate()));
    worker.onerror = ({ message }) => reject(new Error(message));
    worker.onmessage = ({ data: { id, namespace, method, result } }) => {
      if (!namespace) return resolve(result);
      tell(`called ${namespace}`);
      const answer = granted.has(namespace) ? { value: API[namespace].methods[method]() } : { error: "No consent" };
      worker.postMessage({ id, ...answer });
    };
  });

window.XOPAT_DEV_MODE = true;
window.VIEWER = { uniqueId: "slide-1" };
window.APPLICATION_CONTEXT = {
  Scripting: {
    getNamespaceConsentEntries: () =>
      Object.fromEntries(
        Object.entries(API).map(([title, { description, sensitive }]) => [
          title,
          { title, description, sensitive, granted: false },
        ]),
      ),
    grantNamespaceConsent(name, isGranted) {
      granted[isGranted ? "add" : "delete"](name);
      navigator.sendBeacon("/heard", `${isGranted ? "granted" : "withdrew"} ${name}`);
    },
    getAllowedApiManifest: () => ({
      namespaces: [...granted].map((namespace) => ({
        namespace,
        name: namespace,
        ...API[namespace],
        methods: Object.keys(API[namespace].methods).map((name) => ({
          name,
          params: [],
          tsSignature: `${name}(): unknown`,
        })),
      })),
    }),
    getContext: () => ({ executeScript, abortScript: (workerId) => workers.get(workerId)?.() }),
  },
};
if (location.search === "?consented") granted.add("patient");
