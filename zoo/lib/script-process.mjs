// One widget's Playwright script in a process of its own, so that its memory can be measured. Prints JSON.
import { driveByReference } from "./drivers.mjs";
import { loadWidgets } from "./widgets.mjs";

const [name, url] = process.argv.slice(2);
const [widget] = loadWidgets([name]);
const start = performance.now();
const { replies } = await driveByReference(widget, url, {});
console.log(JSON.stringify({ replies, wallMs: performance.now() - start, peakKb: process.resourceUsage().maxRSS }));
