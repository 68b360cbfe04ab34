// usage: html-report.mjs FILE
// Opens a report in Chromium, at desktop and phone width, and prints what a reader finds there.

import { pathToFileURL } from "node:url";
import { launch } from "./browser.mjs";

const browser = await launch();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  const requests = [];
  page.on("request", (sent) => sent.url().startsWith("data:") || requests.push(sent.url()));
  await page.goto(pathToFileURL(process.argv[2]).href);
  const texts = (selector) => page.$$eval(selector, (all) => all.slice(0, 20).map((one) => one.textContent));
  const shownTurns = () => page.$$eval(".turn", (all) => all.filter((turn) => turn.checkVisibility()).length);
  const sizes = (selector) =>
    page.$$eval(selector, (images) => {
      const copies = images.map(({ src }) => Object.assign(new Image(), { src }));
      return Promise.all(copies.map((copy) => copy.decode().then(() => [copy.naturalWidth, copy.naturalHeight])));
    });
  const changeLayouts = () =>
    page.$$eval("#changed .pair", (pairs) =>
      pairs.map(({ children: [old, now] }) => (old.offsetTop === now.offsetTop ? "side by side" : "stacked")),
    );
  const found = {
    turns: await shownTurns(),
    bars: await page.locator("svg a").count(),
    firstScreen: await page.$$eval("main :is(h1, h2, h3, p, li)", (all) =>
      all
        .filter((one) => !one.closest(".turn") && one.getBoundingClientRect().bottom <= innerHeight)
        .map((one) => one.textContent)
        .join("\n"),
    ),
    changesOnDesktop: await changeLayouts(),
    deadLinks: await page.$$eval("a[href^='#']", (links) =>
      links.map((link) => link.getAttribute("href")).filter((href) => !document.getElementById(href.slice(1))),
    ),
    pictureSizes: await sizes(".turn img"),
    stillSizes: await sizes(".filmstrip img"),
    captions: await texts(".filmstrip bdi"),
  };
  await page.getByText("Failures only").click();
  found.failures = await shownTurns();
  await page.setViewportSize({ width: 360, height: 740 });
  console.log(
    JSON.stringify({
      ...found,
      firstFailure: (await texts(".turn[open]"))[0],
      marks: await texts(".turn mark"),
      changes: await texts(".changes li"),
      changeMarks: await texts("del, ins"),
      changesOnPhone: await changeLayouts(),
      pictures: await page.locator("img").count(),
      active: await page.locator("script, iframe, a:not([href^='#']), img:not([src^='data:image/'])").count(),
      overflows: await page.evaluate(() => document.documentElement.scrollWidth > innerWidth),
      requests: requests.length,
    }),
  );
} finally {
  await browser.close();
}
