// The ways in which a generated widget reaches its bot.

/** @typedef {import("../bot.mjs").Event} Event */
/** @typedef {(emit: (event: Event) => void) => (text: string) => unknown} Transport */

/** @param {string} path @param {string} text */
const post = (path, text) => fetch(path, { method: "POST", body: JSON.stringify({ text }) });

/** @param {string} path @param {(line: string) => string} unframe @returns {Transport} */
const streamed = (path, unframe) => (emit) => async (text) => {
  const reader = /** @type {ReadableStream} */ ((await post(path, text)).body)
    .pipeThrough(new TextDecoderStream())
    .getReader();
  for (let rest = "", chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines.filter(Boolean)) emit(JSON.parse(unframe(line)));
  }
};

/** Polling starts with the first message. @param {string} path @param {number} pause @returns {Transport} */
const polled = (path, pause) => (emit) => {
  const poll = async () => {
    (await (await fetch(`${path}?at=${Date.now()}`)).json()).forEach(emit);
    setTimeout(poll, pause);
  };
  /** @type {Promise<void> | undefined} */
  let polling;
  return async (text) => {
    await post("/post", text);
    polling ??= poll();
  };
};

/** @type {Record<string, Transport>} */
export const TRANSPORTS = {
  whole: (emit) => async (text) => (await (await post("/whole", text)).json()).events.forEach(emit),
  lines: streamed("/lines", (line) => line),
  events: streamed("/events", (line) => line.slice("data: ".length)),
  scrambled: streamed("/scrambled", (line) => decodeURIComponent(line.replace(/../g, "%$&"))),
  "long-poll": polled("/long-poll", 0),
  poll: polled("/poll", 500),
  "event-source": (emit) => (text) => {
    const source = new EventSource(`/events?q=${encodeURIComponent(text)}`);
    source.onmessage = ({ data }) => {
      if (JSON.parse(data).end) source.close();
      emit(JSON.parse(data));
    };
  },
  socket: (emit) => {
    const socket = new WebSocket(`ws://${location.host}/`);
    socket.onmessage = ({ data }) => emit(JSON.parse(data));
    return (text) => socket.send(JSON.stringify({ text }));
  },
};

/** Lets the server speak unasked, if the page's transport does not. @param {string} transport @param {(event: Event) => void} emit */
export function listenForNews(transport, emit) {
  if (["socket", "long-poll", "poll"].includes(transport)) return;
  new EventSource("/news").onmessage = ({ data }) => emit(JSON.parse(data));
}
