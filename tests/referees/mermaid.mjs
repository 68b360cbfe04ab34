// Gives the chart on standard input to Mermaid's own parser.
import { JSDOM } from "jsdom";
import { readFileSync } from "node:fs";

globalThis.window = new JSDOM("").window;
globalThis.document = globalThis.window.document;
const { default: mermaid } = await import("mermaid");
console.log((await mermaid.parse(readFileSync(0, "utf8"))).diagramType);
