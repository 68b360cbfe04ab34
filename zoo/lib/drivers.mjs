// The two ways to hold the scripted conversation. Each returns at least `{ replies: [{ question, text, ms }] }`.
import { join } from "node:path";
import { chromium } from "playwright-core";
import { SCRIPT } from "./bot.mjs";
import { LOGIN } from "./host.mjs";
import { browserPath, LOOPBACK_ONLY, runProduct } from "./product.mjs";

/** The baseline: a Playwright script written for this one widget, with exact selectors. */
export async function driveByReference(widget, url, { screenshot }) {
  const reference = await import(join(widget.dir, "reference.mjs"));
  const browser = await chromium.launch({ executablePath: browserPath(), args: [LOOPBACK_ONLY] });
  const page = await browser.newPage();
  try {
    await page.goto(url);
    if (widget.login) await signIn(page, widget.login);
    if (await page.locator("#consent").count()) await page.getByText("Reject non-essential").click();
    if (screenshot)
      await page.waitForTimeout(1500).then(() => page.screenshot({ path: `${screenshot}/${widget.name}-start.png` }));
    await reference.open(page);
    const replies = [];
    for (const { question } of SCRIPT) {
      const start = performance.now();
      replies.push({ question, text: await reference.ask(page, question), ms: performance.now() - start });
    }
    return { replies };
  } finally {
    if (screenshot) await page.screenshot({ path: `${screenshot}/${widget.name}-end.png` });
    await browser.close();
  }
}

async function signIn(page, style) {
  await page.getByLabel("Email").fill(LOGIN.username);
  if (style === "two-step") await page.getByText("Continue").click();
  await page.getByLabel("Password").fill(LOGIN.password);
  await page.getByText("Continue").click();
  await page.waitForLoadState();
}

/** The product, given the widget's plain-language hints or, with `auto`, only its URL. */
export async function driveByProduct(widget, url, { bin, auto }) {
  const testCase = {
    url,
    widget: auto ? "auto" : widget.hints,
    credentials: widget.login && { username: LOGIN.username, password_env: "CHATBOT-TEST-PASSWORD" },
    knowledge: SCRIPT.map(({ question, terms }) => ({ question, must_contain: terms })),
  };
  const outcome = await runProduct(bin, testCase, { CHATBOT_TEST_PASSWORD: LOGIN.password });
  const pairs = outcome.result.categories.functional_accuracy?.qa_pairs ?? [];
  const replies = pairs.map((pair) => ({ question: pair.question, text: pair.actual_response, ms: pair.duration_ms }));
  return { replies, ...outcome };
}
