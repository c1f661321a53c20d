import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { assertMatchesCLI, buildSite, checkout, dist, downloadWith, folderOf, open, ready, scratch, serve } from "./harness.js";

/** Visits a site once, and waits until it is saved. */
async function visit(t, folder, tolerate) {
  const server = await serve(folder);
  const page = await open(t, "", { origin: server.url, serviceWorkers: "allow", tolerate });
  await page.locator("#offline-note").waitFor();
  return { page, server };
}

test("offline: after one visit, every part of the site works with the server gone", async (t) => {
  const { page, server } = await visit(t, dist, /sw\.js/);
  assert.ok(await page.isHidden("#update-notice"));
  await server.close();

  const response = await page.goto("check/#example=swap-on");
  assert.match(response.headers()["content-security-policy"], /frame-ancestors 'none'/);
  await ready(page);
  assert.ok(await page.isVisible('#annotated [data-rule="swap-on"]'));
  await page.goto("./#kubernetes=1.29&swap=unlimited");
  await assertMatchesCLI(page);
  await page.goto("reference/changes/#1.23-1.34");
  assert.equal(await page.locator(".hop:visible h2").count(), 11);
  await page.goto("search#q=failSwapOn");
  await page.locator("#hits a").first().waitFor();
});

test("offline: the footer claims a copy only while there is one, and a lost copy is made again", async (t) => {
  const { page } = await visit(t, dist, /$^/);
  const isClaimed = async () => {
    await page.goto("reference/", { waitUntil: "networkidle" });
    return page.isVisible("#offline-note");
  };
  await page.evaluate(async () => {
    const cache = await caches.open((await caches.keys())[0]);
    await Promise.all((await cache.keys()).map((request) => cache.delete(request)));
  });
  assert.ok(!(await isClaimed()));
  await page.evaluate(async () => caches.delete((await caches.keys())[0]));
  for (let visits = 0; !(await isClaimed()); visits++) assert.ok(visits < 20, "the site is not saved again");
});

test("offline: a new deploy arrives whole or not at all", async (t) => {
  const folder = path.join(scratch, "deploy");
  fs.cpSync(dist, folder, { recursive: true });
  const { page } = await visit(t, folder, /integrity|assets\/app-/);
  const appFolders = () =>
    page.evaluate(() => [...new Set(performance.getEntriesByType("resource").flatMap(({ name }) => /app-\w+/.exec(name) ?? []))]);
  /** Looks for a new deploy, and returns how many are then saved. */
  const update = () =>
    page.evaluate(async () => {
      const registration = await navigator.serviceWorker.getRegistration();
      await registration.update();
      while (registration.installing) await new Promise((resolve) => setTimeout(resolve, 50));
      return (await caches.keys()).length;
    });
  const old = await appFolders();

  const sources = path.join(scratch, "sources");
  for (const name of ["README.md", "netlify.toml", "docs", "site/css", "site/js", "site/not-found", "site/templates", "site/favicon.svg"]) {
    fs.cpSync(path.join(checkout, name), path.join(sources, name), { recursive: true });
  }
  fs.appendFileSync(path.join(sources, "site/js/lib/dom.js"), 'document.title = "second deploy";\n');
  buildSite(folder, "--sources", sources);

  // One script has not finished uploading.
  const script = path.join(folder, "assets", fs.readdirSync(path.join(folder, "assets")).find((name) => name.startsWith("app-")), "common.js");
  const whole = fs.readFileSync(script);
  fs.writeFileSync(script, whole.subarray(0, 100));
  assert.equal(await update(), 1);
  await page.reload();
  await assertMatchesCLI(page);
  assert.deepEqual(await appFolders(), old);

  fs.writeFileSync(script, whole);
  // A check that began before the upload ended may still fail.
  if ((await update()) === 1) await update();
  await page.locator("#update-notice").waitFor();
  // The open tab can still load its own deploy's files, which the server no longer has.
  assert.ok(await page.evaluate((app) => fetch(`assets/${app}/workers/engine.js`).then((response) => response.ok), old[0]));

  await Promise.all([page.waitForEvent("load"), page.click("#update-notice button")]);
  await assertMatchesCLI(page);
  assert.equal(await page.title(), "second deploy");
  const now = await appFolders();
  assert.equal(now.length, 1);
  assert.notDeepEqual(now, old);
});

test("offline: the saved site gives way when its server has something else", async (t) => {
  const folder = path.join(scratch, "retired");
  fs.cpSync(dist, folder, { recursive: true });
  const { page } = await visit(t, folder, /404|sw\.js/);
  fs.rmSync(path.join(folder, "sw.js"));
  fs.writeFileSync(path.join(folder, "reference/index.html"), "<title>Another site</title>");
  for (let visits = 0; (await page.title()) !== "Another site"; visits++) {
    assert.ok(visits < 20, "the service worker stays");
    await page.goto("reference/");
  }
});

test("download: the archives come with their checksums, Linux first, and stay out of the offline copy", async (t) => {
  const archives = { "kgen-v1-darwin-arm64.tar.gz": "for a Mac", "kgen-v1-linux-amd64.tar.gz": "for Linux" };
  const sumOf = (content) => createHash("sha256").update(content).digest("hex");
  const sums = Object.entries(archives).map(([name, content]) => `${sumOf(content)}  ${name}\n`).join("");
  const folder = path.join(scratch, "with-archives");
  buildSite(folder, "--archives", folderOf({ ...archives, SHA256SUMS: sums }));
  const { page } = await visit(t, folder, /$^/);
  await page.getByRole("navigation").getByRole("link", { name: "Download" }).click();
  const { name, bytes } = await downloadWith(page, page.locator("tbody a").first());
  assert.deepEqual([name, sumOf(bytes)], ["kgen-v1-linux-amd64.tar.gz", await page.locator(".checksum").first().textContent()]);
  assert.equal(String((await downloadWith(page, page.getByRole("link", { name: "SHA256SUMS" }))).bytes), sums);
  assert.equal(await page.evaluate((archive) => caches.match(archive), name), undefined);
});
