// The open file of choices. It holds the bytes; the engine reads and edits them.

import { announce, count, find, onClick, setText } from "../lib/dom.js";
import { Refusal } from "../lib/engine.js";
import { bytesOf, download } from "../lib/transfer.js";
import { Switcher } from "./switcher.js";

// The engine refuses a file far smaller than this, so no more of one need be read.
const MOST_BYTES = 16 << 20;

export class ChoiceFile {
  /** Marks the history entries that show this file. It is empty while no file is open. */
  id = "";
  /** Whether the form is the file's. An open file steps aside for a link, and keeps its edits. */
  isShown = false;
  /** @type {Member} */
  member = {};
  /** @type {{name: string, typed: boolean, refusal?: Refusal, isShared?: boolean} | undefined} What came of the newest edit. */
  lastEdit;
  #name = "";
  /** The bytes as they are and as last opened or saved, in base64. */
  #content = "";
  #saved = "";
  /** @type {{name: string, start: string, accepted: string} | undefined} The file before a run of edits to one control, and as last accepted. */
  #run;
  /** @type {(() => Promise<void>)[]} What the visitor has asked for, in order. */
  #tasks = [];
  /** @type {{name: string, task: () => Promise<void>} | undefined} The newest edit's task. */
  #typing;
  #engine;
  #page;
  #switcher = new Switcher((member) => this.#queue(async () => this.#choose(member)), (name) => this.#queue(() => this.#addPool(name)));

  /**
   * @param {import("../lib/engine.js").Engine} engine
   * @param {{refresh: () => void, choices: () => Promise<Choices>}} page
   */
  constructor(engine, page) {
    this.#engine = engine;
    this.#page = page;
    const picker = /** @type {HTMLInputElement} */ (find("#file-picker"));
    onClick("#open-file", () => picker.click());
    picker.addEventListener("change", () => {
      const [file] = picker.files ?? [];
      if (file) this.#queue(() => this.#open(file));
      picker.value = "";
    });
    onClick("#save-choices", () => this.#saveNew());
    onClick("#save-file", () => this.#queue(async () => this.#save()));
    onClick("#close-file", () => this.#queue(async () => this.#close()));
    onClick("#resume-file", () => this.#queue(async () => this.#resume()));
    onClick("#download-folders", (button) => this.#downloadFolders(button));
    addEventListener("beforeunload", (event) => this.#isUnsaved && event.preventDefault());
  }

  get #isUnsaved() {
    return this.#content !== this.#saved;
  }

  /** The file and the member, as the engine takes them. */
  get request() {
    return { file: { name: this.#name, content: this.#content }, member: this.member };
  }

  /** Does what is waiting. If the engine fails, the rest waits for the next call. */
  async catchUp() {
    while (this.#tasks.length > 0) {
      await this.#tasks[0]();
      this.#tasks.shift();
    }
    this.#showState();
  }

  /**
   * Returns to the file if a history entry is its own, and else steps aside.
   * @param {unknown} state
   */
  follow(state) {
    this.isShown = this.id !== "" && state === this.id;
    this.lastEdit = this.#run = undefined;
    showProblem();
    this.#showState();
  }

  /**
   * @param {string} name
   * @param {string[]} values
   * @param {boolean} typed
   */
  edit(name, values, typed) {
    // An edit holds the whole text, so of the keystrokes that wait, only the last is needed.
    if (typed && this.#tasks.length > 1 && this.#typing?.name === name && this.#tasks.at(-1) === this.#typing.task) this.#tasks.pop();
    const task = async () => {
      // Each edit of a run starts from the same bytes, so a value that is cleared and typed again keeps its line and comment.
      const continues = this.#run?.name === name && (typed || values.length > 0);
      const run = (this.#run = (continues && this.#run) || { name, start: this.#content, accepted: this.#content });
      const file = { name: this.#name, content: run.start };
      /** @type {EditedFile | Refusal} */
      const answer = await this.#engine.attempt("editChoices", { file, member: this.member, choice: name, values });
      this.#content = answer instanceof Refusal ? run.accepted : answer.content;
      if (!typed) run.accepted = this.#content;
      this.lastEdit = answer instanceof Refusal ? { name, typed, refusal: answer } : { name, typed, isShared: answer.isShared };
    };
    this.#typing = { name, task };
    this.#queue(task);
  }

  /** Accepts what has been typed so far. Until then, a refused text also takes back the halves that led to it. */
  endTyping() {
    this.#tasks.push(async () => {
      if (this.#run) this.#run.accepted = this.#content;
    });
  }

  /** @param {Member[]} members */
  showMembers(members) {
    this.#switcher.show(members, this.member);
    const nodes = members.filter((member) => member.node).length;
    setText(find("#folder-count"), `A folder for each of ${count(members.length - nodes, "pool")}${nodes > 0 ? ` and ${count(nodes, "named node")}` : ""}.`);
  }

  /** @param {() => Promise<void>} task */
  #queue(task) {
    showProblem();
    this.#tasks.push(task);
    this.#page.refresh();
  }

  #showState() {
    find("#open-choices").hidden = !this.id;
    find("#save-choices").hidden = find("#file-aside").hidden = this.isShown;
    find("#members").hidden = !this.isShown;
    find("#unsaved").hidden = !this.#isUnsaved;
    setText(find("#choices-name"), this.#name);
  }

  /** @param {Member} member */
  #choose(member) {
    this.member = member;
    this.lastEdit = this.#run = undefined;
  }

  #mayDiscard() {
    return !this.#isUnsaved || confirm(`Discard the unsaved changes to ${this.#name}?`);
  }

  /** @param {File} picked */
  async #open(picked) {
    const content = await base64Of(picked.slice(0, MOST_BYTES));
    if (content === undefined) return showProblem(`${picked.name} was not opened.`, "The browser could not read it.");
    // A file that stops the engine is given up too, or it would be tried for ever.
    const read = await this.#engine.call("readChoices", { file: { name: picked.name, content } }).catch((error) => error);
    if (read instanceof Error) return showProblem(`${picked.name} was not opened.`, read.message);
    if (!this.#mayDiscard()) return;
    this.#name = picked.name;
    this.#content = this.#saved = content;
    this.id = `file-${Date.now()}`;
    this.isShown = true;
    this.#choose({});
  }

  #resume() {
    this.isShown = true;
    find("#save-file").focus();
  }

  #save() {
    download(this.#name, bytesOf(this.#content));
    this.#saved = this.#content;
    if (this.#run) this.#run.accepted = this.#content;
  }

  #close() {
    if (!this.#mayDiscard()) return;
    this.id = this.#name = this.#content = this.#saved = "";
    this.isShown = false;
    this.#choose({});
    find("#open-file").focus();
  }

  async #saveNew() {
    showProblem();
    const content = await this.#engine.attempt("writeChoices", await this.#page.choices());
    if (content instanceof Refusal) showProblem("The choices were not saved.", content.message);
    else download("choices.yaml", bytesOf(content));
  }

  /** @param {string} pool */
  async #addPool(pool) {
    const content = await this.#engine.attempt("addPool", { ...this.request, member: { pool } });
    if (content instanceof Refusal) return showProblem("The pool was not added.", content.message);
    this.#content = content;
    this.#choose({ pool });
    this.#switcher.endAdding();
  }

  /** @param {HTMLElement} button */
  async #downloadFolders(button) {
    if (button.dataset.feedback) return;
    button.dataset.feedback = "Generating…";
    announce("Generating the folders.");
    try {
      const archive = await this.#engine.attempt("archiveMember", this.request);
      if (archive instanceof Refusal) showProblem("The folders were not generated.", archive.message);
      else download("kgen.tar", bytesOf(archive));
    } finally {
      delete button.dataset.feedback;
    }
  }
}

/**
 * Says what could not be done, or with no title, takes that back.
 * @param {string} [title]
 * @param {string} [cause]
 */
function showProblem(title = "", cause = "") {
  const notice = find("#file-problem");
  setText(find("strong", notice), title);
  setText(find("span", notice), cause);
  notice.hidden = !title;
  if (title) notice.scrollIntoView({ block: "nearest" });
}

/**
 * @param {Blob} blob
 * @returns {Promise<string | undefined>}
 */
function base64Of(blob) {
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  return new Promise((resolve) => {
    reader.onloadend = () => resolve(reader.error ? undefined : (String(reader.result).split(",")[1] ?? ""));
  });
}
