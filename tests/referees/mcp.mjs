// usage: mcp.mjs CALLS COMMAND...
// Makes each call, [name, arguments] or null to list the tools, with the official SDK, and prints the answers.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";

const [calls, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "referee", version: "1" });
let listChanged = false;
client.setNotificationHandler(ToolListChangedNotificationSchema, () => (listChanged = true));
// Anything on standard output that is not the protocol ends up here.
client.onerror = (error) => {
  console.error(error);
  process.exitCode = 1;
};
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

const answers = [];
for (const call of JSON.parse(calls)) {
  const progress = [];
  const options = { onprogress: ({ message }) => progress.push(message), resetTimeoutOnProgress: true };
  const answer = await (call
    ? client.callTool({ name: call[0], arguments: call[1] }, undefined, options)
    : client.listTools());
  answers.push({ ...answer, progress, listChanged });
}
await client.close();
console.log(JSON.stringify(answers));
