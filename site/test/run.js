// Runs every *.test.js of this folder in one process, so that they share one build and one browser.
// To run some: node --test-name-pattern=offline test/run.js

import fs from "node:fs";
import { after, before, test } from "node:test";
import { CHROMIUM_NAMES, findBrowser, missing, start, stop } from "./harness.js";

const browser = findBrowser("KGEN_CHROMIUM", CHROMIUM_NAMES);
after(stop);
if (browser) {
  before(() => start(browser));
  const files = fs.readdirSync(import.meta.dirname).filter((name) => name.endsWith(".test.js"));
  await Promise.all(files.map((name) => import(`./${name}`)));
} else {
  test("browser tests", { skip: missing("Chromium", "KGEN_CHROMIUM") });
}
