// The generator page: choices in, files out, with the address as the record of both.

import { announce, count, find, onClick } from "../lib/dom.js";
import { Refusal } from "../lib/engine.js";
import { ChoiceForm } from "../lib/form.js";
import { currentLink, onLinkChange, showLinkProblems, writeLink } from "../lib/link.js";
import { Session } from "../lib/session.js";
import { Bundle } from "./bundle.js";
import { ChoiceFile } from "./choice-file.js";
import { MergeView } from "./merge.js";
import { showOrigins } from "./origins.js";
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
const file = new ChoiceFile(engine, {
  refresh: () => session.refresh(),
  choices: async () => ({ ...(unreadLink === undefined ? {} : (await engine.call("parseLink", unreadLink)).choices), ...choices }),
});

/** @type {Choices} */
let choices = {};
/** @type {string | undefined} A link that the engine has yet to read. Edits made meanwhile win over it. */
let unreadLink;
/** @type {{name: string, typed: boolean} | undefined} The edit that the address does not show yet. */
let pendingEdit;
/** The text field whose typing made the newest history entry. More typing there replaces it. */
let typingIn = "";
let firstUpdate = true;
/** @type {Member | undefined} The member of the open file that the form holds. */
let filledFor;

function followLink() {
  file.follow(history.state);
  filledFor = undefined;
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
  // No value would mean "inherit", so an unticked box says "false".
  const isUnticked = value === "" && find(`#choices [name="${name}"]`).matches("[type=checkbox]");
  if (file.isShown) file.edit(name, isUnticked ? ["false"] : [value].flat(), typed);
  pendingEdit = { name, typed };
  showLinkProblems([]);
  if (engine.state !== "running") root.dataset.stale = "";
  session.refresh();
}

/** @param {() => boolean} isCurrent */
async function update(isCurrent) {
  try {
    await file.catchUp();
    if (!file.isShown && filledFor) {
      // The file was closed. Its choices stay, and a text that it refused does not.
      form.fill(choices, { unfold: false });
      filledFor = undefined;
    }
    if (!file.isShown && unreadLink !== undefined) await readLink(unreadLink, isCurrent);
    const read = file.isShown && isCurrent() ? await readFile(isCurrent) : undefined;
    if (isCurrent()) await generate(read, isCurrent);
  } catch (error) {
    if (pendingEdit || file.isShown || !bundle.answers(currentLink())) root.dataset.stale = "";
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

/**
 * Takes the choices from the open file.
 * @param {() => boolean} isCurrent
 * @returns {Promise<MemberChoices>}
 */
async function readFile(isCurrent) {
  /** @type {MemberChoices} */
  const read = await engine.call("readChoices", file.request);
  if (!isCurrent()) return read;
  choices = read.choices;
  unreadLink = undefined;
  showLinkProblems([]);
  file.showMembers(read.members ?? []);
  fillFromFile();
  return read;
}

/** Shows the file's values, except in a field that is being typed in, or whose text was refused. */
function fillFromFile() {
  const last = file.lastEdit;
  const keepsText = last?.typed && (last.refusal || document.activeElement?.getAttribute("name") === last.name);
  form.fill(choices, { unfold: filledFor !== file.member, except: keepsText ? last.name : undefined });
  filledFor = file.member;
}

/**
 * @param {MemberChoices | undefined} read What the open file says, if it is shown.
 * @param {() => boolean} isCurrent
 */
async function generate(read, isCurrent) {
  /** @type {[Result | Refusal, {link: string, infos: ChoiceInfo[]}]} */
  const [result, { link, infos }] = await Promise.all([
    read ? engine.attempt("previewMember", file.request) : engine.attempt("generate", choices),
    engine.call("describe", choices),
  ]);
  const refusedEdit = read && file.lastEdit?.refusal;
  if ((refusedEdit || result instanceof Refusal) && pendingEdit?.typed) await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
  // With every answer in hand, the page is laid out once.
  const showResources = result instanceof Refusal || !result.link ? undefined : await resources.prepare(result, infos);
  if (!isCurrent()) return;

  record(link);
  // An emptied field shows what it will inherit.
  form.describe(read ? infos.map((info) => ({ ...info, default: [choices[info.name] ?? info.default].flat().join("\n") })) : infos, choices);
  showOrigins((read?.members?.length && read.origins) || [], file.member, read && file.lastEdit?.isShared ? file.lastEdit.name : undefined);
  const pinned = new URLSearchParams(link);
  form.countChosen((name) => pinned.has(name));
  if (result instanceof Refusal) {
    bundle.clear();
    form.blame(result);
    announce(`No files. ${result.message}`);
  } else {
    const changed = bundle.show(result, !firstUpdate);
    form.blame();
    if (!firstUpdate) announce(result.link ? `${count(result.files.length, "file")} ready, ${changed} changed.` : "The cluster’s guide is ready.");
  }
  if (refusedEdit) {
    const { problem, wayOut, choices: names } = refusedEdit;
    form.blame(new Refusal({ problem: `The file was not changed: ${problem}`, wayOut, choices: names }));
    announce(`The file was not changed: ${refusedEdit.message}`);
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
  // An open file has one history entry, whichever member it shows. A damaged link stays as it came, so that its owner can still mend it.
  if (file.isShown) writeLink(link, history.state !== file.id, file.id);
  else if (find("#link-problems").hidden) writeLink(link, Boolean(pendingEdit) && !continuesTyping);
  if (location.hash !== before) typingIn = pendingEdit?.typed ? pendingEdit.name : "";
  pendingEdit = undefined;
}

onClick("[data-unset]", (button) => {
  const field = /** @type {HTMLElement} */ (button.closest("[data-choice]"));
  find("[name]:enabled", field).focus();
  file.edit(field.dataset.choice ?? "", [], false);
});
find("#choices").addEventListener("focusout", () => {
  if (!file.isShown) return;
  file.endTyping();
  if ("ready" in root.dataset) fillFromFile();
});
onLinkChange(followLink);
followLink();
