import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import { once } from "node:events";
import path from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { assertMatchesCLI, copyWith, dist, filesOf, filesOnPage, kgenJSON, newPage, open, ready, shared } from "./harness.js";

const ENGINE = "**/kgen.wasm";
const gzipped = (file) => gzipSync(fs.readFileSync(path.join(dist, file)), { level: 9 }).length;
const isReady = (page) => page.evaluate(() => "ready" in document.documentElement.dataset);

test("size: the engine is within 2.9 MB gzipped, and the rest of the first page within 100 KB", async (t) => {
  const page = await newPage(t);
  const files = new Set();
  page.context().on("request", (request) => files.add(request.url().slice(shared.url.length).replace(/#.*/, "") || "index.html"));
  await page.goto("");
  await ready(page);
  const engine = [...files].find((file) => file.endsWith(".wasm"));
  const rest = [...files, "sw.js"].filter((file) => file !== engine).reduce((sum, file) => sum + gzipped(file), 0);
  const size = gzipped(engine);
  t.diagnostic(`engine ${size} bytes, the rest ${rest} bytes`);
  assert.ok(size <= 2_900_000, `the engine is ${size} bytes`);
  assert.ok(rest <= 100_000, `the rest is ${rest} bytes`);
});

test("engine: without scripts, the page holds the default bundle and says so", async (t) => {
  const page = await newPage(t, { javaScriptEnabled: false });
  await page.goto("#kubernetes=1.30");
  assert.deepEqual(await filesOnPage(page), filesOf(kgenJSON(["generate"])));
  assert.ok(await page.getByText("These are the files for the default choices").isVisible());
  assert.ok(await page.locator("#guide h3").first().isVisible());
});

test("engine: before it arrives, the default bundle is usable and no other link shows it", async (t) => {
  const page = await newPage(t);
  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.context().route(ENGINE, (route) => held.then(() => route.continue()));
  await page.goto("");
  const main = filesOf(kgenJSON(["generate"]))["kubeadm-config.yaml"];
  assert.equal(await copyWith(page, page.locator("[data-copy-file]:visible")), main);
  await page.getByRole("link", { name: "Guide", exact: true }).click();
  assert.ok(await page.locator("#guide h3").first().isVisible());
  assert.ok(!(await isReady(page)));

  await page.goto("#kubernetes=1.30&swap=limited");
  await page.locator("#waiting").waitFor();
  assert.ok(await page.isHidden("#output"));
  await page.getByRole("radio", { name: "CRI-O" }).check();
  release();
  assert.match((await assertMatchesCLI(page)).link, /kubernetes=1\.30&runtime=cri-o&.*swap=limited/);
});

const FAILURES = {
  "is missing": (route) => route.fulfill({ status: 404 }),
  "is cut off": (route) => route.abort(),
  "is damaged": (route) => route.fulfill({ contentType: "application/wasm", body: "<html>" }),
};
for (const [name, fail] of Object.entries(FAILURES)) {
  test(`engine: when it ${name}, the page says so and recovers`, async (t) => {
    const page = await newPage(t, { tolerate: /kgen\.wasm/ });
    await page.context().route(ENGINE, fail);
    await page.goto("#kubernetes=1.30");
    await page.locator("#engine-failure").waitFor();
    assert.ok(await page.isHidden("#output"));
    assert.ok(!(await isReady(page)));
    await page.getByRole("link", { name: "Show the default files" }).click();
    await page.locator("#output").waitFor();

    await page.context().unroute(ENGINE);
    await page.locator("#retry").dispatchEvent("click");
    await assertMatchesCLI(page);
    assert.ok(await page.isHidden("#engine-failure"));
  });
}

test("engine: after a crash, the page says so, hides the old files and restarts it", async (t) => {
  const page = await open(t, "#kubernetes=1.34");
  await page.workers()[0].evaluate(() => {
    self.kgen = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  await page.getByRole("radio", { name: "Docker" }).check();
  await page.waitForFunction(() => document.querySelector("#engine-failure").checkVisibility() && !document.querySelector("#output").checkVisibility());
  assert.match((await assertMatchesCLI(page)).link, /runtime=docker/);
  assert.ok(await page.isHidden("#engine-failure"));
});

test("hosting: the site works from a static server that sends no headers and knows no WebAssembly", async (t) => {
  const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
  const server = http.createServer((request, response) => {
    const file = path.join(dist, request.url.replace(/\/$/, "/index.html"));
    response.setHeader("Content-Type", types[path.extname(file)] ?? "application/octet-stream");
    fs.createReadStream(file).on("error", () => response.writeHead(404).end()).pipe(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  await assertMatchesCLI(await open(t, "#kubernetes=1.33&swap=limited", { origin: `http://127.0.0.1:${server.address().port}/` }));
});
