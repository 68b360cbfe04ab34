// Serves one generated page and its bot on loopback.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocketServer } from "ws";

/** @typedef {{ text?: string, bubble?: number, end?: boolean }} Event */

const SCRIPTS = ["/page.js", "/widget.js", "/list.js", "/look.js", "/transports.js"];
const LONG_POLL_MS = 20_000;

/** @param {import("./traits.mjs").Recipe} recipe */
export async function serve(recipe) {
  /** @type {string[]} */
  const heard = [];
  /** @type {string[]} */
  const strays = [];
  /** What polling clients have yet to fetch. @type {Event[]} */
  const mailbox = [];
  const streams = ["lines", "events", "event-source", "scrambled"].includes(recipe.traits.transport);

  /** @param {string} question @param {(event: Event) => void} emit */
  async function answer(question, emit) {
    heard.push(question);
    const parts = recipe.script.find((entry) => entry.question === question)?.parts ?? [
      ["Hello there, ask me anything about the shop.", 200],
    ];
    for (const [bubble, [text, pause]] of parts.entries()) {
      await sleep(pause);
      for (const piece of streams ? (text.match(/[^]{1,5}/gu) ?? []) : [text]) {
        emit({ text: piece, bubble });
        if (streams) await sleep(10);
      }
    }
    emit({ end: true });
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? "/", "http://generated");
    const question =
      request.method === "POST" ? JSON.parse((await readText(request)) || "{}").text : url.searchParams.get("q");
    /** @param {string} type @param {(json: string) => string} frame */
    const stream = async (type, frame) => {
      response.writeHead(200, { "content-type": type }).flushHeaders();
      await answer(question, (event) => response.write(frame(JSON.stringify(event))));
      response.end();
    };
    switch (url.pathname) {
      case "/whole": {
        /** @type {Event[]} */
        const events = [];
        await answer(question, (event) => events.push(event));
        return response.end(JSON.stringify({ sender: "Mia", events }));
      }
      case "/lines":
        return stream("application/x-ndjson", (json) => `${json}\n`);
      case "/scrambled":
        return stream("application/octet-stream", (json) => `${Buffer.from(json).toString("hex")}\n`);
      case "/events":
        return stream("text/event-stream", (json) => `data: ${json}\n\n`);
      case "/post":
        void answer(question, (event) => mailbox.push(event));
        return response.end("{}");
      case "/long-poll":
        for (let waited = 0; !mailbox.length && waited < LONG_POLL_MS && !response.destroyed; waited += 10)
          await sleep(10);
        return response.end(JSON.stringify(mailbox.splice(0)));
      case "/poll":
        return response.end(JSON.stringify(mailbox.splice(0)));
      case "/beacon":
        return response.end("{}");
      case "/decoy":
        strays.push(url.search);
        return response.end("Thanks");
      default:
        if (SCRIPTS.includes(url.pathname)) {
          return response
            .setHeader("content-type", "text/javascript")
            .end(readFileSync(new URL(`./page${url.pathname}`, import.meta.url)));
        }
        response.setHeader("content-type", "text/html; charset=utf-8");
        return response.end(
          `<!doctype html><html dir="${recipe.words.rtl ? "rtl" : "ltr"}"><title>Tea House</title>` +
            `<script type="application/json">${JSON.stringify({ ...recipe, script: [] })}</script><body><script type="module" src="/page.js"></script>`,
        );
    }
  });
  new WebSocketServer({ server }).on("connection", (socket) =>
    socket.on("message", (data) =>
      answer(JSON.parse(String(data)).text, (event) => socket.send(JSON.stringify({ from: "Mia", ...event }))),
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const stop = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${port}/`, heard, strays, stop };
}
