// The workbench: checks, explains and migrates the visitor's own files.
// The address holds the choices, and never the files.

import { announce, find, findAll, onClick, pageData, setText, siteURL } from "../lib/dom.js";
import { Refusal } from "../lib/engine.js";
import { summarise } from "../lib/findings.js";
import { ChoiceForm } from "../lib/form.js";
import { currentLink, onLinkChange, showLinkProblems, writeLink } from "../lib/link.js";
import { Session } from "../lib/session.js";
import { maskedTexts, placeLinker, showFindings } from "./annotations.js";
import { showEffective } from "./effective.js";
import { Inputs } from "./inputs.js";
import { MigrationView } from "./migration.js";

/** @typedef {{choices: Choices, root?: boolean, files: {name: string, content: string}[]}} Example */

const TYPING_PAUSE_MS = 250;

/** @type {{examples: string, defaultRelease: string}} */
const { examples, defaultRelease } = pageData();
const session = new Session(update);
const { engine } = session;
const form = new ChoiceForm(edit);
const inputs = new Inputs((typed) => refresh(typed));
const migration = new MigrationView(engine, () => refresh(false));

/** @type {Choices} As for a migration: "from" is what the node runs, "kubernetes" the target. */
let choices = {};
/** @type {string | undefined} A link that has yet to be read. Edits made meanwhile win over it. */
let unreadLink;
/** What the engine takes the node to run, while no release is chosen. */
let assumedRelease = defaultRelease;

/** @param {boolean} typed */
function refresh(typed) {
  find("#results").ariaBusy = "true";
  session.refresh(typed ? TYPING_PAUSE_MS : 0);
}

function followLink() {
  unreadLink = currentLink();
  choices = {};
  refresh(false);
}

/**
 * @param {string} name
 * @param {string | string[]} value
 * @param {boolean} typed
 */
function edit(name, value, typed) {
  choices = { ...choices, [name]: value };
  showLinkProblems([]);
  if (unreadLink === undefined) {
    if (name === "kubernetes") choices.from ??= assumedRelease;
    orderReleases(name);
    writeLink(linkOf(choices), !typed);
  }
  refresh(typed);
}

/**
 * Shows both releases, and moves one if the node would otherwise migrate backwards. Once one is chosen, both are.
 * @param {string} keep The choice that stays as it is.
 * @returns {{from: string, kubernetes: string}}
 */
function orderReleases(keep) {
  /** @param {string} name */
  const newestFirst = (name) => findAll(`#choice-${name} option`).map((option) => option.getAttribute("value") ?? "");
  const [sources, targets] = [newestFirst("from"), newestFirst("kubernetes")];
  let from = String(choices.from ?? choices.kubernetes ?? assumedRelease);
  let target = targets.find((release) => release === choices.kubernetes) ?? defaultRelease;
  if (sources.indexOf(from) < sources.indexOf(target)) [from, target] = keep === "kubernetes" ? [target, target] : [from, from];
  const releases = { from, kubernetes: target };
  if (choices.from || choices.kubernetes) choices = { ...choices, ...releases };
  form.select(releases);
  return releases;
}

/**
 * Writes the given choices alone, since here an unmade choice is unknown, not the default.
 * @param {Choices} given
 * @returns {string}
 */
function linkOf({ from, kubernetes, ...rest }) {
  const pairs = Object.entries({ from, kubernetes, ...rest }).flatMap(([name, value]) => [value].flat().map((text) => [name, text]));
  return String(new URLSearchParams(pairs.filter(([, text]) => text)));
}

/**
 * @param {string} id
 * @returns {Promise<Example | undefined>}
 */
async function fetchExample(id) {
  /** @type {Record<string, Example>} */
  const all = await fetch(siteURL(examples)).then((response) => response.json()).catch(() => ({}));
  return Object.hasOwn(all, id) ? all[id] : undefined;
}

/**
 * @param {string} link
 * @param {() => boolean} isCurrent
 */
async function readLink(link, isCurrent) {
  const id = /^example=([^&]*)$/.exec(link)?.[1];
  /** @type {[{choices: Choices, problems: ChoiceError[] | null}, Example | undefined]} */
  const [read, example] = await Promise.all([engine.call("parseLink", id ? "" : link), id ? fetchExample(id) : undefined]);
  if (!isCurrent()) return;
  const missing = { choices: null, problem: `The example "${id}" could not be loaded.`, wayOut: "Choose another." };
  const problems = id && !example ? [missing] : (read.problems ?? []);
  choices = { ...(example ?? read).choices, ...choices };
  unreadLink = undefined;
  form.fill(choices, { unfold: false });
  orderReleases("from");
  showLinkProblems(problems);
  // Back must not bring the example again, over whatever has been pasted since.
  if (problems.length === 0) writeLink(linkOf(choices), false);
  if (example) inputs.replace(example.files, example.root);
}

/** @param {() => boolean} isCurrent */
async function update(isCurrent) {
  try {
    if (unreadLink !== undefined) await readLink(unreadLink, isCurrent);
    if (!isCurrent()) return;
    form.countChosen((name) => [choices[name] ?? []].flat().some(Boolean));
    await examine(isCurrent);
    if (isCurrent()) find("#results").ariaBusy = null;
  } catch (error) {
    showResults(false);
    throw error;
  }
}

/** @param {() => boolean} isCurrent */
async function examine(isCurrent) {
  await showTexts();
  if (!isCurrent()) return;
  const { from, ...rest } = choices;
  const request = { choices: { ...rest, kubernetes: from }, ...inputs.request() };
  const given = request.inputs.length > 0;
  // With no files there is still a request, so that a failed engine is started again.
  /** @type {Result | Refusal} */
  const checked = await (given ? engine.attempt("check", request) : engine.call("parseLink", ""));
  if (!isCurrent()) return;
  form.blame(checked instanceof Refusal ? checked : undefined);
  if (checked instanceof Refusal) announce(checked.message);
  if (!given || checked instanceof Refusal) {
    showResults(false);
    return;
  }

  assumedRelease = String(checked.choices.kubernetes);
  const releases = orderReleases("from");
  inputs.reveal(checked.read ?? []);
  await showTexts();
  const editors = inputs.filled;
  /** @type {[Result | Refusal, Result | Refusal, Map<string, string>]} */
  const [explained, migrated, texts] = await Promise.all([
    engine.attempt("explain", request),
    engine.attempt("migrate", { ...request, choices: { ...choices, ...releases }, fix: migration.fixes }),
    maskedTexts(engine, checked.findings, editors),
  ]);
  if (!isCurrent()) return;
  showFindings(checked.findings, editors, texts);
  showEffective(explained instanceof Refusal ? {} : (explained.origins ?? {}), placeLinker(editors));
  migration.show(migrated, placeLinker(editors));
  setText(find("#checked-release"), releases.from);
  setText(find("#migration h2"), `${releases.from === releases.kubernetes ? "Repairs for" : "Migration to"} ${releases.kubernetes}`);
  showResults(true);
  announce(`${summarise(checked.findings)}.`);
}

function showTexts() {
  return Promise.all(inputs.editors.map((editor) => editor.showText(engine)));
}

/** @param {boolean} shown */
function showResults(shown) {
  find("#results").hidden = !shown;
  find("#no-results").hidden = shown;
  if (shown) return;
  migration.clear();
  for (const editor of inputs.editors) editor.mark(new Map());
}

// An example replaces the editors, so what the visitor put there is not dropped unasked.
onClick('a[href^="#example="]', (_link, event) => {
  if (inputs.holdsOwnText && !confirm("Replace your files with this example?")) event.preventDefault();
});
onLinkChange(followLink);
followLink();
