// usage: html-report.mjs FILE
// Opens a report in Chromium, at desktop and phone width, and prints what a reader finds there.

import { pathToFileURL } from "node:url";
import { launch } from "./browser.mjs";

const browser = await launch();
try {
  const page = await browser.newPage();
  const requests = [];
  page.on("request", (sent) => sent.url().startsWith("data:") || requests.push(sent.url()));
  await page.goto(pathToFileURL(process.argv[2]).href);
  const texts = (selector) => page.$$eval(selector, (all) => all.slice(0, 20).map((one) => one.textContent));
  const shownTurns = () => page.$$eval(".turn", (all) => all.filter((turn) => turn.checkVisibility()).length);
  const found = { turns: await shownTurns(), bars: await page.locator("svg a").count() };
  await page.getByText("Failures only").click();
  found.failures = await shownTurns();
  const first = page.locator(".turn[open]").first();
  await first.scrollIntoViewIfNeeded();
  found.pictureWidths = await first.evaluate((turn) =>
    Promise.all([...turn.querySelectorAll("img")].map((image) => image.decode().then(() => image.naturalWidth))),
  );
  await page.setViewportSize({ width: 360, height: 740 });
  console.log(
    JSON.stringify({
      ...found,
      firstFailure: await first.textContent(),
      marks: await texts("mark"),
      changes: await texts(".changes li"),
      pictures: await page.locator("img").count(),
      active: await page.locator("script, iframe, a:not([href^='#']), img:not([src^='data:image/'])").count(),
      overflows: await page.evaluate(() => document.documentElement.scrollWidth > innerWidth),
      requests: requests.length,
    }),
  );
} finally {
  await browser.close();
}
