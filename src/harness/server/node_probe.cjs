// Node loads this into each process of the app's command. The one that listens on the app's port reports how it runs.
// It must never break the app, so it ignores its own failures.
"use strict";

const fs = require("fs");
const net = require("net");
const { argv, env } = require("process");

/** @param {string} name */
const isProgram = (name) => new RegExp(`[\\\\/]${name}([\\\\/]dist[\\\\/]cli)?(\\.[cm]?js)?$`).test(argv[1] || "");

// A watcher's children inherit its name.
if (isProgram("nodemon")) env.CHATBOT_TESTER_WATCHER = "nodemon";
if (isProgram("tsx") && argv[2] === "watch") env.CHATBOT_TESTER_WATCHER = "tsx watch";
if (env.WATCH_REPORT_DEPENDENCIES) env.CHATBOT_TESTER_WATCHER = "node --watch";

// Next.js rewrites these options for its workers, and may lose a `--require` of the user's to ours.
if (isProgram("next") && env.NODE_OPTIONS) {
  env.NODE_OPTIONS = env.NODE_OPTIONS.replace(/--require "[^"]*node-probe-\w+\.cjs" ?/, "");
}

const { CHATBOT_TESTER_PORT: port, CHATBOT_TESTER_REPORT: file, CHATBOT_TESTER_WATCHER: watcher } = env;

/** By now the app has read its `.env` file, if it has one. @param {any} server */
function report(server) {
  if (String(server.address().port) !== port || !file) return;
  const express = server.listeners("request").map((/** @type {any} */ app) => app.settings && app.settings.env);
  const mode = [env.NODE_ENV, ...express].find((mode) => mode && mode !== "development");
  // The file is not made again once the tester has removed it.
  const flag = fs.constants.O_WRONLY | fs.constants.O_TRUNC;
  fs.writeFileSync(file, JSON.stringify({ watcher, mode }), /** @type {any} */ ({ flag }));
}

const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (/** @type {any[]} */ ...parameters) {
  this.once("listening", () => {
    try {
      report(this);
    } catch {
      // With no report, the server is refused.
    }
  });
  return Reflect.apply(listen, this, parameters);
};
