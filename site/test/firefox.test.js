import assert from "node:assert/strict";
import { test } from "node:test";
// Playwright drives only its own build of Firefox. Puppeteer drives any, over WebDriver BiDi.
import puppeteer from "puppeteer-core";
import { filesOf, filesOnPage, findBrowser, kgenJSON, missing, PATIENCE_MS, shared } from "./harness.js";

const executablePath = findBrowser("KGEN_FIREFOX", ["firefox", "firefox-esr"]);

test("firefox: generates, saves the site and checks", { skip: !executablePath && missing("Firefox", "KGEN_FIREFOX") }, async (t) => {
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: PATIENCE_MS });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);

  await page.goto(`${shared.url}#kubernetes=1.34&swap=limited`);
  await page.waitForSelector("html[data-ready]");
  await page.click("[name=init][value=openrc]");
  await page.waitForSelector("html[data-ready]");
  assert.deepEqual(await filesOnPage(page), filesOf(kgenJSON(["generate", "--kubernetes=1.34", "--swap=limited", "--init=openrc"])));

  await page.waitForSelector("#offline-note", { visible: true });
  await page.goto(`${shared.url}check/#example=swap-on`);
  await page.waitForSelector('#annotated [data-rule="swap-on"]', { visible: true });
});
