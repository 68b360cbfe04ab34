// usage: mcp.mjs CALLS COMMAND...
// Makes each call, [name, arguments] or null to list the tools, with the official SDK, and prints the answers.
// A target in double braces is a pattern, whose group is taken from the last snapshot.

import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";

const [calls, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "referee", version: "1" });
let listChanged = false;
client.setNotificationHandler(ToolListChangedNotificationSchema, () => (listChanged = true));
// Anything on standard output that is not the protocol ends up here.
client.onerror = (error) => {
  // The SDK handles a result before a notification that came just ahead of it.
  if (error.message.startsWith("Received a progress notification for an unknown token")) return;
  console.error(error);
  process.exitCode = 1;
};
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

const answers = [];
let snapshot = "";
for (const call of JSON.parse(calls)) {
  const [, pattern] = /^{{([^]*)}}$/.exec(call?.[1].target ?? "") ?? [];
  if (pattern) call[1].target = new RegExp(pattern).exec(snapshot)?.[1] ?? assert.fail(`no ${pattern} in ${snapshot}`);
  const progress = [];
  const options = { onprogress: ({ message }) => progress.push(message), resetTimeoutOnProgress: true };
  const answer = await (call
    ? client.callTool({ name: call[0], arguments: call[1] }, undefined, options)
    : client.listTools());
  if (call?.[0] === "take_snapshot") snapshot = answer.content[0].text;
  answers.push({ ...answer, progress, listChanged });
}
await client.close();
console.log(JSON.stringify(answers));
