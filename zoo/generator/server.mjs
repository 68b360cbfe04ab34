// Serves one generated page and its bot on loopback.
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocketServer } from "ws";
import { botOf } from "./bot.mjs";
import { TEAPOT } from "./page/situations/teapot.js";

/** @typedef {import("./bot.mjs").Event} Event */

const SCRIPT_PATH = /^(\/situations)?\/[a-z-]+\.js$/;
const LONG_POLL_MS = 20_000;
const PORTRAIT =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8"><path d="M0 0h8v8H0z" fill="#d9c"/><circle cx="4" cy="3" r="1.5" fill="#fff"/><circle cx="4" cy="8" r="3" fill="#fff"/></svg>';

/** @param {import("./situations.mjs").Recipe} recipe */
export async function serve(recipe) {
  const { heard, answer, review } = botOf(recipe);
  /** @type {string[]} */
  const strays = [];
  /** What polling clients have yet to fetch. @type {Event[]} */
  const mailbox = [];
  /** Carries pushed events to a page whose transport cannot. @type {import("node:http").ServerResponse | undefined} */
  let news;
  /** @param {Event} event */
  const announce = (event) => news?.write(`data: ${JSON.stringify(event)}\n\n`);
  /** @param {Event} event */
  const deliver = (event) => mailbox.push(event);

  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? "/", "http://generated");
    const question =
      request.method === "POST" ? JSON.parse((await readText(request)) || "{}").text : url.searchParams.get("q");
    /** @param {string} type @param {(json: string) => string} frame */
    const stream = async (type, frame) => {
      response.writeHead(200, { "content-type": type }).flushHeaders();
      await answer(question, (event) => response.write(frame(JSON.stringify(event))), announce);
      response.end();
    };
    switch (url.pathname) {
      case "/whole": {
        /** @type {Event[]} */
        const events = [];
        await answer(question, (event) => events.push(event), announce);
        return response.end(JSON.stringify({ sender: "Mia", events }));
      }
      case "/lines":
        return stream("application/x-ndjson", (json) => `${json}\n`);
      case "/scrambled":
        return stream("application/octet-stream", (json) => `${Buffer.from(json).toString("hex")}\n`);
      case "/events":
        return stream("text/event-stream", (json) => `data: ${json}\n\n`);
      case "/post":
        void answer(question, deliver, deliver);
        return response.end("{}");
      case "/long-poll":
        for (let waited = 0; !mailbox.length && waited < LONG_POLL_MS && !response.destroyed; waited += 10)
          await sleep(10);
        return response.end(JSON.stringify(mailbox.splice(0)));
      case "/poll":
        return response.end(JSON.stringify(mailbox.splice(0)));
      case "/news":
        news = response.writeHead(200, { "content-type": "text/event-stream" });
        return news.flushHeaders();
      case "/review":
        return response.end(JSON.stringify(await review()));
      case "/teapot.svg":
      case "/portrait.svg":
        return response
          .writeHead(200, { "content-type": "image/svg+xml", "cache-control": "max-age=600" })
          .end(url.pathname === "/teapot.svg" ? TEAPOT : PORTRAIT);
      case "/beacon":
        return response.end("{}");
      case "/decoy":
        strays.push(url.search);
        return response.end("Thanks");
      default:
        if (SCRIPT_PATH.test(url.pathname)) {
          const file = new URL(`./page${url.pathname}`, import.meta.url);
          if (!existsSync(file)) return response.writeHead(404).end();
          return response.setHeader("content-type", "text/javascript").end(readFileSync(file));
        }
        // A reload opens a new conversation, which must not get the last one's events.
        if (url.pathname === "/") mailbox.length = 0;
        response.setHeader("content-type", "text/html; charset=utf-8");
        return response.end(
          `<!doctype html><html dir="${recipe.words.rtl ? "rtl" : "ltr"}"><title>Tea House</title>` +
            `<script type="application/json">${JSON.stringify({ ...recipe, script: [] })}</script><body><script type="module" src="/page.js"></script>`,
        );
    }
  });
  new WebSocketServer({ server }).on("connection", (socket) => {
    /** @param {Event} event */
    const emit = (event) => socket.send(JSON.stringify({ from: "Mia", ...event }));
    socket.on("message", (data) => answer(JSON.parse(String(data)).text, emit, emit));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const stop = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${port}/`, heard, strays, stop };
}
