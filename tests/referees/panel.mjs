// usage: panel.mjs SCENARIO LINK APP_URL
// Uses the panel in Chromium as a person would. The model behind it is the one in dev_panel.rs.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { launch } from "./browser.mjs";

const [scenario, link, appUrl] = process.argv.slice(2);
const browser = await launch();
const context = await browser.newContext();
context.setDefaultTimeout(60_000);
const page = await context.newPage();
const [faults, addresses] = [[], []];
page.on("pageerror", (error) => faults.push(error));
page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
page.on("request", (sent) => addresses.push(sent.url()));
page.on("dialog", (dialog) => dialog.accept());

const button = (name) => page.getByRole("button", { name });
const prompt = page.getByLabel("Prompt");
const transcript = page.getByRole("log");
const status = (words) => page.getByRole("status").filter({ hasText: words }).waitFor();

async function send(text) {
  await page.locator("#run:enabled").waitFor();
  await prompt.fill(text);
  await prompt.press("Control+Enter");
  await transcript.getByText(text, { exact: true }).waitFor();
}

async function chooseScripting() {
  await page.getByRole("combobox", { name: /^Mode\b/ }).selectOption("Scripting API");
  await button("Consent").waitFor();
}

/** The status of a request with exactly these headers. */
const statusOf = (url, headers = {}, method = "GET") =>
  new Promise((resolve) => request(url, { method, headers }, (answer) => resolve(answer.resume().statusCode)).end());

const scenarios = {
  async run() {
    assert.equal(await page.getByLabel("Model").inputValue(), "m1");
    await prompt.fill("Tell me the title");
    await button("Run").dblclick();
    await status("Finished. Expectations that did not hold: 1.");
    assert.equal(await page.locator(".prompt").count(), 1);
    assert.match(await page.locator(".step").innerText(), /console\.warn[^]*Did not hold a wish[^]*"Shop"/);
    await page.waitForFunction(() => [...document.images].every((image) => image.naturalWidth === 1280));
    await page.waitForFunction(() => {
      const { scrollHeight, scrollTop, clientHeight } = document.querySelector("#scroller");
      return scrollHeight > clientHeight + 200 && scrollHeight - scrollTop - clientHeight < 2;
    });
    await page.getByLabel("Filter the logs").fill("by a step");
    await page.locator("#timeline li:visible").waitFor();
    await send("And now?");
    await status("Finished.");
    await page.reload();
    await transcript.getByText("And now?").waitFor();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name: "Save" }).click(),
    ]);
    const { entries } = JSON.parse(readFileSync(await download.path(), "utf8"));
    assert.equal(entries.find(({ kind }) => kind === "step").images.length, 1);
    await transcript.getByText("It is red now. Step 1 expected: a wish").waitFor();
  },

  async stop() {
    await send("Please stall");
    await page.getByText("Thinking aloud so").waitFor();
    assert.ok((await button("New").isDisabled()) && (await page.locator("#mode").isDisabled()));
    assert.equal(await page.evaluate(async () => (await fetch("reload", { method: "POST" })).status), 409);
    await button("Stop").click();
    await status("Stopped by user.");
    assert.equal(
      await transcript.locator(".reply", { hasText: "Thinking aloud so" }).locator("strong").innerText(),
      "aloud",
    );
    await send("Please loop");
    await page.locator("#timeline").getByText("looping").waitFor();
    await page.keyboard.press("Escape");
    await status("Stopped by user.");
    await send("Tell me the title");
    await status("Finished.");
    assert.match(await transcript.innerText(), /stopped[^]*"Shop"/);
    assert.match(faults.pop(), /409/);
  },

  async modes() {
    await send("Use the sandbox");
    await status("Finished.");
    assert.match(await transcript.innerText(), /^object$/m);
    await chooseScripting();
    assert.equal(await transcript.innerText(), "");
    await send("Use the sandbox");
    await status("Finished.");
    assert.match(await transcript.innerText(), /^undefined$/m);
    await page.keyboard.press("Alt+N");
    await page.getByText("What should be tested?").waitFor();
    await send("Hello");
    await status("Finished.");
  },

  async reload() {
    const boxes = ["Server logs", "Console logs"].map((name) => page.getByLabel(name));
    await page.getByLabel("Model").fill("m2");
    await page.getByLabel("Step limit").fill("3");
    await prompt.fill("Half a thought");
    for (const box of boxes) await box.uncheck();
    await page.reload();
    await status("Ready.");
    for (const box of boxes) assert.equal(await box.isChecked(), false);
    assert.equal(await page.getByLabel("Model").inputValue(), "m2");
    await page.getByLabel("Model").fill("m1");
    await button("Run").click();
    await status("Finished. No expect was reached");
  },

  async markdown() {
    await send("Give me a table");
    await status("Finished.");
    const texts = (selector) => page.locator(`.reply ${selector}`).allInnerTexts();
    assert.deepEqual(await texts(":is(h3, em, blockquote, .nested)"), ["Evidence", "really", "Slow", "inner"]);
    assert.deepEqual(await texts(":is(th, td)"), ["Tea", "Price", "<b>Green</b>", "2 * 3 * 4"]);
  },

  async withdraw() {
    await chooseScripting();
    for (const isGranted of [true, false]) {
      await button("Consent").click();
      await Promise.all([
        page.waitForResponse((answer) => answer.url().endsWith("consent") && answer.request().method() === "POST"),
        page.getByRole("checkbox", { name: "workspace" }).setChecked(isGranted),
      ]);
      await button("Done").click();
      await send(isGranted ? "Hello" : "And now?");
      await status("Finished.");
    }
    assert.match(await transcript.innerText(), /`workspace` is no longer granted/);
  },

  async hostile() {
    await send("<b>Be</b> hostile");
    await status("Finished.");
    for (const place of ["#timeline .console", "#timeline .server", ".reply", ".step li", ".result", ".context"]) {
      await page.locator(place, { hasText: "<img src=x" }).first().waitFor();
    }
    assert.equal(await page.locator("main :is(script, a, img:not(#view))").count(), 0);
    assert.equal(await page.title(), "chatbot-tester");
    const colour = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await colour();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await colour(), light);
    await button("light and dark").click();
    assert.equal(await colour(), light);
  },

  async strangers() {
    const [{ name, value }] = await context.cookies();
    const [home, cookie] = [page.url(), `${name}=${value}`];
    assert.equal(await statusOf(`${home}setup`, { cookie }), 200);
    for (const route of ["", "setup", "panel.js", "view", "conversation.json", "run", "../", "../?token=guess"]) {
      for (const stranger of [{}, { cookie, origin: appUrl.slice(0, -1) }, { cookie, host: "rebound.example" }]) {
        assert.equal(await statusOf(new URL(route, home), stranger, route === "run" ? "POST" : "GET"), 403, route);
      }
    }
    assert.equal(await statusOf(link), 403);

    const app = await context.newPage();
    const answers = [];
    const protocol = await context.newCDPSession(app);
    await protocol.send("Network.enable");
    await app.goto(appUrl);
    assert.deepEqual(await context.cookies(appUrl), []);
    protocol.on("Network.responseReceivedExtraInfo", ({ statusCode, headers }) => {
      if (headers["content-security-policy"]) answers.push(statusCode);
    });
    await app.evaluate(async (home) => {
      const options = { mode: "no-cors", credentials: "include" };
      await fetch(`${home}conversation.json`, options).catch(() => {});
      await fetch(`${home}stop`, { ...options, method: "POST" }).catch(() => {});
    }, home);
    assert.equal(
      (await Promise.all([app.waitForResponse(home), app.evaluate((home) => location.assign(home), home)]))[0].status(),
      403,
    );
    assert.deepEqual(answers.slice(0, 2), [403, 403]);
  },

  async grant() {
    await button("Consent").click();
    await page.getByRole("checkbox", { name: "account" }).check();
    await page.waitForFunction(() => document.querySelector("#consent-mode").value === "custom");
  },
};

try {
  await page.goto(link);
  await status("Ready.");
  await scenarios[scenario]();
  assert.deepEqual(faults, []);
  assert.deepEqual(
    addresses.filter((address) => /^http/.test(address) && new URL(address).host !== new URL(link).host),
    [],
  );
} finally {
  await browser.close();
}
