// The generator page: choices in, files out, with the address as the record of both.

import { announce, count, find } from "../lib/dom.js";
import { Refusal } from "../lib/engine.js";
import { ChoiceForm } from "../lib/form.js";
import { currentLink, onLinkChange, showLinkProblems, writeLink } from "../lib/link.js";
import { Session } from "../lib/session.js";
import { Bundle } from "./bundle.js";
import { MergeView } from "./merge.js";
import { ResourcesView } from "./resources.js";

// Half a value, such as "64G" on the way to "64Gi", is not worth a complaint.
const TYPING_PAUSE_MS = 600;

const root = document.documentElement;
const session = new Session(update);
const { engine } = session;
const form = new ChoiceForm(edit);
const bundle = new Bundle(engine);
const resources = new ResourcesView(engine);
const merge = new MergeView(engine, () => session.refresh());

/** @type {Choices} */
let choices = {};
/** @type {string | undefined} A link that the engine has yet to read. Edits made meanwhile win over it. */
let unreadLink;
/** @type {{name: string, typed: boolean} | undefined} The edit that the address does not show yet. */
let pendingEdit;
/** The text field whose typing made the newest history entry. More typing there replaces it. */
let typingIn = "";
let firstUpdate = true;

function followLink() {
  unreadLink = currentLink();
  choices = {};
  pendingEdit = undefined;
  typingIn = "";
  if (engine.state !== "running") {
    form.reset();
    root.toggleAttribute("data-stale", !bundle.answers(unreadLink));
  }
  session.refresh();
}

/**
 * @param {string} name
 * @param {string | string[]} value
 * @param {boolean} typed
 */
function edit(name, value, typed) {
  choices = { ...choices, [name]: value };
  pendingEdit = { name, typed };
  showLinkProblems([]);
  if (engine.state !== "running") root.dataset.stale = "";
  session.refresh();
}

/** @param {() => boolean} isCurrent */
async function update(isCurrent) {
  try {
    if (unreadLink !== undefined) await readLink(unreadLink, isCurrent);
    if (isCurrent()) await generate(isCurrent);
  } catch (error) {
    if (pendingEdit || !bundle.answers(currentLink())) root.dataset.stale = "";
    throw error;
  }
}

/**
 * @param {string} link
 * @param {() => boolean} isCurrent
 */
async function readLink(link, isCurrent) {
  /** @type {{choices: Choices, problems: ChoiceError[] | null}} */
  const read = await engine.call("parseLink", link);
  if (!isCurrent()) return;
  choices = { ...read.choices, ...choices };
  unreadLink = undefined;
  form.fill(choices, { unfold: true });
  showLinkProblems(read.problems ?? []);
}

/** @param {() => boolean} isCurrent */
async function generate(isCurrent) {
  /** @type {[Result | Refusal, {link: string, infos: ChoiceInfo[]}]} */
  const [result, { link, infos }] = await Promise.all([engine.attempt("generate", choices), engine.call("describe", choices)]);
  if (result instanceof Refusal && pendingEdit?.typed) await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
  // With every answer in hand, the page is laid out once.
  const showResources = result instanceof Refusal ? undefined : await resources.prepare(result, infos);
  if (!isCurrent()) return;

  record(link);
  form.describe(infos, choices);
  const pinned = new URLSearchParams(link);
  form.countChosen((name) => pinned.has(name));
  if (result instanceof Refusal) {
    bundle.clear();
    form.blame(result);
    announce(`No files. ${result.message}`);
  } else {
    const changed = bundle.show(result, !firstUpdate);
    form.blame();
    if (!firstUpdate) announce(`${count(result.files.length, "file")} ready, ${changed} changed.`);
  }
  delete root.dataset.stale;
  firstUpdate = false;
  await showResources?.();
  await merge.show(choices, isCurrent);
}

/**
 * Puts the choices into the address.
 * @param {string} link
 */
function record(link) {
  const continuesTyping = pendingEdit?.typed && pendingEdit.name === typingIn;
  const before = location.hash;
  // A damaged link stays as it came, so that its owner can still mend it.
  if (find("#link-problems").hidden) writeLink(link, Boolean(pendingEdit) && !continuesTyping);
  if (location.hash !== before) typingIn = pendingEdit?.typed ? pendingEdit.name : "";
  pendingEdit = undefined;
}

onLinkChange(followLink);
followLink();
