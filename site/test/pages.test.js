import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import axe from "axe-core";
import { copyWith, dist, kgen, kgenJSON, newPage, ready, serve, violations } from "./harness.js";

const firstIn = (folder) => `${folder}/${fs.readdirSync(path.join(dist, folder)).find((name) => name !== "index.html")}/`;

/** One address for each kind of page, and for each state of the two that run the engine. */
const kinds = () => [
  "./#kubernetes=1.34&swap=limited&cpus=8&memory=32Gi&harden=true&from=1.33&pod-cidr=10.244.0.0/16",
  "./#kubernetes=1.34&set=maxPods=5&set=kubeReserved.cpu=1&show=resources",
  "./#kubernetes=1.34&from=1.33&show=guide",
  "download/",
  "check/",
  "./#kubernetes=1.34&swap=limited&cgroup=v1&colour=red",
  "check/#example=cgroup-driver-mismatch",
  "reference/",
  "reference/fields/#maxPods",
  "reference/flags/",
  "reference/gates/",
  "reference/changes/#1.33-1.35",
  "reference/rules/",
  "reference/rules/swap-on/",
  "reference/versions/",
  firstIn("reference/explainers"),
  "manual/",
  "manual/page/",
  "search/#q=swap",
  "404.html",
];

async function settle(page) {
  if (await page.getAttribute("html", "data-engine")) await ready(page);
  if (page.url().includes("#q=")) await page.locator("#hits a").first().waitFor();
  // Rows of a table are all alike, and axe takes seconds over hundreds of them.
  await page.$$eval(".entries tbody tr:not(:target):nth-child(n + 25), .rule-list li:nth-child(n + 6)", (rows) => rows.forEach((row) => row.remove()));
}

test("accessibility: axe finds nothing on any kind of page, light and wide or dark and 360 px", async (t) => {
  // 404.html names no icon, so the browser asks for its default one.
  const page = await newPage(t, { reducedMotion: "reduce", tolerate: /favicon\.ico/ });
  const faults = [];
  for (const address of kinds()) {
    await page.goto(address);
    await settle(page);
    await page.evaluate(axe.source);
    for (const [colorScheme, width] of [["light", 1280], ["dark", 360]]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 900 });
      const found = await violations(page, {});
      if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)) found.push("the page scrolls sideways");
      faults.push(...found.map((fault) => `${address}, ${colorScheme}: ${fault}`));
    }
  }
  assert.deepEqual(faults, []);
});

for (const base of ["/", "/some/path/"]) {
  test(`not found: under ${base}, the page has its styles and leads back to the site`, async (t) => {
    const { url } = await serve(dist, base);
    const page = await newPage(t, { origin: url, tolerate: /status of 404/ });
    const response = await page.goto("reference/no/such/page");
    assert.equal(response.status(), 404);
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).paddingTop), "64px");
    await page.waitForFunction((search) => document.links[1].href === search, `${url}search/`);
    await page.getByRole("link", { name: "Generate a configuration" }).click();
    await ready(page);
  });
}

test("theme: follows the system until the visitor chooses, and is remembered", async (t) => {
  const page = await newPage(t, { colorScheme: "dark" });
  const isDark = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 128);
  await page.goto("reference/");
  assert.ok(await isDark());
  await page.getByRole("button", { name: "Dark theme", pressed: true }).click();
  await page.goto("manual/");
  assert.ok(!(await isDark()));
});

test("reference: reads without scripts", async (t) => {
  const page = await newPage(t, { javaScriptEnabled: false });
  await page.goto("reference/flags/#max-pods");
  await page.locator(":target").getByRole("link", { name: "maxPods" }).click();
  assert.match(await page.innerText(":target"), /maxPods[^]*110[^]*--max-pods/);
  await page.goto("reference/changes/");
  await page.getByText("Choose two releases").click();
  await page.click('a[href="#1.23-1.25"]');
  assert.deepEqual(await page.locator(".hop:visible h2").allTextContents(), ["1.23 to 1.24", "1.24 to 1.25"]);
  assert.match(await page.innerText(".hops"), /--network-plugin/);
  await page.goto("reference/rules/swap-on/");
  assert.match(await page.innerText("main"), /swap on is not supported[^]*failSwapOn: false/i);
});

test("reference: tables narrow by word and by release", async (t) => {
  const page = await newPage(t);
  await page.goto("reference/flags/");
  await page.getByLabel("Filter").fill("network-plugin");
  assert.ok(await page.isVisible("#network-plugin"));
  assert.ok(await page.isHidden("#max-pods"));
  await page.getByLabel("Release").selectOption("1.23");
  assert.ok(await page.isVisible("#network-plugin"));
  await page.getByLabel("Release").selectOption("1.24");
  assert.ok(await page.isHidden("#network-plugin"));
});

test("reference: an entry says what it does, and its values and defaults follow the release", async (t) => {
  const page = await newPage(t);
  await page.goto("reference/fields/");
  const row = (name) => page.innerText(`[id="${name}"]`);
  assert.match(await row("maxPods"), /most pods that the node takes[^]*1\.11 to 1\.38/);
  await page.getByLabel("Release").selectOption("1.29");
  assert.match(await row("memorySwap.swapBehavior"), /One of LimitedSwap, UnlimitedSwap\./);
  assert.doesNotMatch(await row("memorySwap.swapBehavior"), /NoSwap/);
  await page.getByLabel("Release").selectOption("1.34");
  assert.equal((await page.innerText('#failCgroupV1 [data-label="Default"]')).trim(), "false");
  await page.goto("reference/flags/");
  assert.equal((await page.innerText('#read-only-port [data-label="Default"]')).trim(), "10255");
});

test("reference: the changes lead with what stops a kubelet, and keep their range or say why not", async (t) => {
  const page = await newPage(t);
  await page.goto("reference/changes/#v1.32.3-1.31");
  await page.waitForURL(/#1\.31-1\.32$/);
  assert.match(await page.innerText(".hops"), /^Showing.*\s+What can stop a kubelet\s+In 1\.32\s+runOnce[^]*1\.31 to 1\.32[^]*null in a drop-in deletes/);
  await page.getByRole("link", { name: "Skip to the content" }).press("Enter");
  assert.match(page.url(), /#1\.31-1\.32$/);
  await page.goto("reference/changes/#1.30-1.99");
  await page.locator("#range-problem", { hasText: "“1.30-1.99” is not a range" }).waitFor();
});

test("reference: the picker shows the changes between two releases", async (t) => {
  const page = await newPage(t);
  await page.goto("reference/changes/#1.30-1.32");
  await page.getByLabel("From").selectOption("1.34");
  assert.match(page.url(), /#1\.34-1\.35$/);
  assert.deepEqual(await page.locator(".hop:visible h2").allTextContents(), ["1.34 to 1.35"]);
});

test("reference: search finds a name in any spelling, and the rule for a pasted log line", async (t) => {
  const page = await newPage(t);
  await page.goto("search/");
  const first = (title) => page.locator("#hits li:first-child a", { hasText: title });
  await page.fill("#query", "fail_swap_on");
  await first(/^(failSwapOn|--fail-swap-on)$/).waitFor();
  for (const [query, title] of [["--max-pods=110", "--max-pods"], ["NodeSwap=true", "NodeSwap"], ["maxPods", "maxPods"], ["port", "port"]]) {
    await page.fill("#query", query);
    assert.equal(await page.textContent("#hits li:first-child a"), title);
  }
  await page.fill("#query", 'Mar 04 09:12:41 a kubelet[7]: E0304 09:12:41.5 7 run.go:72] "command failed" err="failed to parse kubelet flag: unknown flag: --container-runtime"');
  const hits = await page.locator("#hits a").evaluateAll((all) => all.slice(0, 4).map(({ href }) => href));
  assert.ok(hits.some((href) => href.endsWith("rules/removed-flag/")) && hits.some((href) => href.endsWith("#container-runtime")), hits.join(" "));
  await page.fill("#query", 'E1225 10:01:02.3 811 run.go:72] "command failed" err="failed to run Kubelet: running with swap on is not supported, please disable swap"');
  await page.locator('#hits li:first-child a[href$="rules/swap-on/"]').click();
  await page.getByRole("link", { name: "Open in the checker" }).click();
  await page.locator('#annotated [data-rule="swap-on"]').waitFor();
});

test("reference: each schema is the CLI's, and Copy gives its address", async (t) => {
  const page = await newPage(t);
  await page.goto("reference/versions/");
  const address = await copyWith(page, page.getByRole("button", { name: "Copy the address for 1.34" }));
  assert.match((await (await page.request.get(address)).json()).properties.maxPods.description, /most pods that the node takes/);
  assert.match(await copyWith(page, page.locator(".snippet [data-copy]")), /\$schema=http:.*\/some\/path\/schema\/kubelet-1\.\d+\.json$/);
  for (const release of ["1.17", "1.34", "1.38"]) {
    const response = await page.request.get(`schema/kubelet-${release}.json`);
    assert.equal(await response.text(), kgen(["schema", "--kubernetes", release]).stdout);
  }
});

test("reference: search finds each rule from its program's own line, as the journal shows it", async (t) => {
  const rules = kgenJSON(["rules"]).rules.filter(({ log, messages }) => log && messages?.length > 0);
  const page = await newPage(t);
  await page.goto("search/#q=swap");
  await page.locator("#hits a").first().waitFor();
  const missed = [];
  for (const { id, log } of rules) {
    await page.fill("#query", `Mar 04 09:12:41 node-a kubelet[2210]: E0304 09:12:41.512004 2210 run.go:72] ${log}`);
    if ((await page.locator(`#hits li:nth-child(-n + 5) a[href$="rules/${id}/"]`).count()) === 0) missed.push(id);
  }
  assert.ok(rules.length > 50);
  assert.deepEqual(missed, []);
});

test("tables: on a phone none hides a column", async (t) => {
  const page = await newPage(t, { viewport: { width: 360, height: 740 } });
  for (const address of ["reference/fields/", "reference/flags/", "reference/gates/", "reference/versions/", "manual/cli/", "manual/speed/", "reference/explainers/swap/", "./#kubernetes=1.34&show=guide"]) {
    await page.goto(address);
    await settle(page);
    const edges = await page.$$eval("table", (tables) => tables.map((table) => table.getBoundingClientRect().right));
    assert.ok(edges.length > 0 && Math.max(...edges) <= 360, `${address}: ${edges}`);
  }
});
