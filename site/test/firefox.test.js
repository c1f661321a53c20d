import assert from "node:assert/strict";
import { test } from "node:test";
import { firefox } from "playwright-core";
import { assertMatchesCLI, findBrowser, missing, ready, shared } from "./harness.js";

const executablePath = findBrowser("KGEN_FIREFOX", ["firefox", "firefox-esr"]);

test("firefox: generates and checks", { skip: !executablePath && missing("Firefox", "KGEN_FIREFOX") }, async (t) => {
  // This channel drives an ordinary Firefox, over WebDriver BiDi.
  const browser = await firefox.launch({ channel: "moz-firefox", executablePath });
  t.after(() => browser.close());
  // Firefox cannot emulate media features, which Playwright sets unless told not to.
  const page = await browser.newPage({ colorScheme: null, contrast: null, forcedColors: null, reducedMotion: null });
  page.setDefaultTimeout(120_000);
  await page.goto(`${shared.url}#kubernetes=1.34&swap=limited`);
  await assertMatchesCLI(page);
  await page.getByRole("radio", { name: "OpenRC" }).check();
  assert.match((await assertMatchesCLI(page)).link, /init=openrc/);

  await page.goto(`${shared.url}check/#example=swap-on`);
  await ready(page);
  assert.ok(await page.isVisible('#annotated [data-rule="swap-on"]'));
});
