// Builds the site and the CLI once, serves the site under a sub-path with the
// headers of netlify.toml, and opens watched pages in one shared browser.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { chromium } from "playwright-core";

export const checkout = path.resolve(import.meta.dirname, "../..");
export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "kgen-site-test-"));
export const dist = path.join(scratch, "dist");
export const CHROMIUM_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

// Generous, for loaded machines. No test waits this long unless it fails.
export const PATIENCE_MS = 120_000;

/** The shared browser and the shared server's address, set by start(). */
export const shared = {};
const servers = new Set();

/** Finds a browser through a variable such as KGEN_CHROMIUM, or on PATH. */
export function findBrowser(variable, names) {
  const folders = process.env.PATH.split(path.delimiter);
  return process.env[variable] || names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(fs.existsSync);
}

/** Returns the reason to skip tests that need a missing browser. In CI there is no skipping. */
export function missing(browser, variable) {
  const reason = `${browser} is not on PATH: install it, or name it in ${variable}`;
  if (process.env.CI === "true") throw new Error(reason);
  return reason;
}

export function go(args, env = {}) {
  return execFileSync("go", args, { cwd: checkout, env: { ...process.env, ...env }, encoding: "utf8" });
}

export function buildSite(output, ...flags) {
  execFileSync(path.join(scratch, "kgen-site"), ["build", "-o", output, ...flags], { cwd: checkout, stdio: "pipe" });
}

export async function start(executablePath) {
  go(["build", "-o", scratch + path.sep, "./cmd/kgen", "./cmd/kgen-site"]);
  buildSite(dist);
  shared.url = (await serve(dist)).url;
  // Chromium's sandbox cannot start as root.
  shared.browser = await chromium.launch({ executablePath, chromiumSandbox: process.getuid?.() !== 0 });
}

export async function stop() {
  await shared.browser?.close();
  for (const server of servers) server.kill();
  fs.rmSync(scratch, { recursive: true, force: true });
}

export async function serve(folder, base = "/some/path/") {
  const args = ["serve", "--dir", folder, "--base", base, "--port", "0"];
  const server = spawn(path.join(scratch, "kgen-site"), args, { cwd: checkout, stdio: ["ignore", "pipe", "inherit"] });
  servers.add(server);
  const [line] = await once(server.stdout, "data");
  const close = () => {
    server.kill();
    return once(server, "exit");
  };
  return { url: /http:\S+/.exec(line)[0], close };
}

/** Runs the CLI. Exit status 1 only means that there are findings. */
export function kgen(args, options = {}) {
  const run = spawnSync(path.join(scratch, "kgen"), args, { encoding: "utf8", maxBuffer: 2 ** 28, ...options });
  assert.ok(run.status === 0 || run.status === 1 || options.mayRefuse, `kgen ${args.join(" ")}: ${run.stderr}`);
  return run;
}

export function kgenJSON(args, options) {
  return JSON.parse(kgen([...args, "--format", "json"], options).stdout);
}

/** Turns a link's fragment into the CLI's flags. */
export function flagsOf(link) {
  return [...new URLSearchParams(link.replace(/^.*#/, ""))].filter(([name]) => name !== "show").map(([name, value]) => `--${name}=${value}`);
}

/**
 * Opens a page for one test. The test fails if the page throws, breaks its
 * Content-Security-Policy or asks anything of another host.
 */
export async function newPage(t, { origin = shared.url, tolerate = /$^/, ...options } = {}) {
  const context = await shared.browser.newContext({
    baseURL: origin,
    serviceWorkers: "block",
    viewport: { width: 1280, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  context.on("weberror", (error) => faults.push(error.error().stack));
  context.on("console", (message) => message.type() === "error" && faults.push(`${message.text()} ${message.location().url}`));
  context.on("request", (request) => new URL(request.url()).origin === new URL(origin).origin || faults.push(`request to ${request.url()}`));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults.filter((fault) => !tolerate.test(fault)), []);
  });
  return context.newPage();
}

export function ready(page) {
  return page.locator("html[data-ready]").waitFor({ state: "attached" });
}

/** Opens a page that runs the engine, and waits for its output. */
export async function open(t, address, options) {
  const page = await newPage(t, options);
  await page.goto(address);
  await ready(page);
  return page;
}

/** Follows a link within the open page. */
export async function follow(page, link) {
  await page.evaluate((fragment) => {
    delete document.documentElement.dataset.ready;
    location.hash = fragment;
  }, link);
  await ready(page);
}

/** Brings a view or a file of the generator into sight, as a visitor would. */
export async function show(page, place) {
  if (place.startsWith("file-")) await page.click('.tabs [data-show="files"]');
  await page.click(`:is(.tabs, .file-index) [data-show="${place}"]`);
  await ready(page);
}

/** Gives a text control a value. A list takes one item for each line. */
export async function fillChoice(page, name, text) {
  const field = page.locator(`[data-choice="${name}"]`);
  while ((await field.locator("input").count()) > 1) await field.locator("[data-remove-item]").last().click();
  for (const [index, line] of text.split("\n").entries()) {
    if (index > 0) await field.locator("[data-add-item]").click();
    await field.locator("input").last().fill(line);
  }
}

/** Writes files to a new folder, and returns it. */
export function folderOf(files) {
  const folder = fs.mkdtempSync(path.join(scratch, "node-"));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

export function filesOnPage(page) {
  return page.$$eval("[data-file]", (all) => Object.fromEntries(all.map((each) => [each.dataset.file, each.textContent])));
}

export function filesOf(result) {
  return Object.fromEntries(result.files.map((file) => [file.name, file.content]));
}

/** Asserts that the page shows, byte for byte, what the CLI generates for the page's link. */
export async function assertMatchesCLI(page) {
  await ready(page);
  const link = await page.evaluate(() => location.hash);
  const result = kgenJSON(["generate", ...flagsOf(link)]);
  assert.deepEqual(await filesOnPage(page), filesOf(result), link);
  assert.equal(await page.textContent("#command"), result.command);
  return result;
}

/** Presses a copy button, and returns what it copied. */
export async function copyWith(page, button) {
  await page.evaluate(() => navigator.clipboard.writeText("nothing was copied"));
  await button.evaluate((element) => delete element.dataset.feedback);
  await button.click();
  let text;
  do text = await page.evaluate(() => navigator.clipboard.readText());
  while (text === "nothing was copied" && (await button.getAttribute("data-feedback")) !== "Failed");
  return text;
}

export async function downloadWith(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return { name: download.suggestedFilename(), bytes: fs.readFileSync(await download.path()) };
}

/** Returns what axe finds. Its source must have been evaluated in the page. */
export async function violations(page, options) {
  const results = await page.evaluate((given) => window.axe.run({ resultTypes: ["violations"], ...given }), options);
  return results.violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}
