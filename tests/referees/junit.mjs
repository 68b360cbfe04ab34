// Parses JUnit XML from standard input, and prints each test's name and what it holds.

import { text } from "node:stream/consumers";
import { JSDOM } from "jsdom";

const { document } = new JSDOM(await text(process.stdin), { contentType: "text/xml" }).window;
for (const test of document.querySelectorAll("testsuites > testsuite > testcase")) {
  console.log(`${test.getAttribute("name")}: ${test.querySelector("failure, error, skipped")?.tagName ?? "passed"}`);
}
