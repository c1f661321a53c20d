// The files under study: typed, pasted, opened or dropped. They live in this tab's memory only.

import { el, find, onClick } from "../lib/dom.js";
import { Editor } from "./editor.js";

// The engine reports a file over its own, lower limit. This one only spares the tab a disk image.
const LARGEST_FILE_MIB = 16;
// Of a node's folder, the engine is given every file and reads the few that matter.
const MOST_FOLDER_FILES = 2000;
const LARGEST_FOLDER_MIB = 32;

export class Inputs {
  /** @type {Editor[]} */
  editors = [];
  #onChange;
  #showsExample = false;
  #asRoot = /** @type {HTMLInputElement} */ (find("#as-root"));
  /** @type {import("./editor.js").Input[]} A folder's files that the engine has not asked for, and so have no editor. */
  #unread = [];

  /** @param {(typed: boolean) => void} onChange */
  constructor(onChange) {
    /** @param {boolean} typed */
    this.#onChange = (typed) => {
      this.#showsExample = false;
      onChange(typed);
    };
    this.#add("", "");
    onClick("#add-file", () => this.#add("", "").goTo(1));
    onClick("#clear-files", () => this.replace([]));

    onPick("#open-files", "#file-picker", (files) => this.#open(files));
    onPick("#open-folder", "#folder-picker", (files) => this.#openFolder(files));
    this.#asRoot.addEventListener("change", () => this.#onChange(false));
    this.#acceptDrops();
  }

  /** @returns {Editor[]} */
  get filled() {
    return this.editors.filter((editor) => !editor.isBlank);
  }

  /** Whether replacing the files would lose something that the visitor put there. */
  get holdsOwnText() {
    return !this.#showsExample && this.filled.length > 0;
  }

  /** @returns {{root: boolean, inputs: import("./editor.js").Input[]}} */
  request() {
    const root = this.#asRoot.checked;
    return { root, inputs: [...(root ? this.#unread : []), ...this.filled.map((editor) => editor.input())] };
  }

  /**
   * Gives an editor to each file of an opened folder that the engine has read.
   * @param {string[]} names
   */
  reveal(names) {
    const wanted = this.#unread.filter(({ name }) => names.includes(name));
    if (wanted.length > 0) this.#dropBlanks();
    for (const { name, content } of wanted) this.#add(name, content);
    this.#unread = this.#unread.filter((file) => !wanted.includes(file));
  }

  /**
   * @param {{name: string, content: string}[]} files
   * @param {boolean} [root] Whether their names are paths on one node.
   */
  replace(files, root = false) {
    for (const editor of this.editors.splice(0)) editor.remove();
    this.#unread = [];
    this.#asRoot.checked = root;
    find("#root-option").hidden = !root;
    for (const { name, content } of files) this.#add(name, content);
    if (files.length === 0) this.#add("", "");
    showProblems([]);
    this.#onChange(false);
    this.#showsExample = true;
  }

  /**
   * @param {string} name
   * @param {string | Uint8Array} content
   * @returns {Editor}
   */
  #add(name, content) {
    const editor = new Editor(this.#freeName(name || "paste"), content, {
      onChange: () => this.#onChange(true),
      onRemove: (removed) => this.#remove(removed),
    });
    this.editors.push(editor);
    find("#editors").append(editor.element);
    return editor;
  }

  /** @param {Editor} editor */
  #remove(editor) {
    editor.remove();
    this.editors = this.editors.filter((other) => other !== editor);
    if (this.editors.length === 0) this.#add("", "");
    find("#add-file").focus();
    this.#onChange(false);
  }

  /**
   * Numbers a name that is taken, keeping its extension, which says what the file is.
   * @param {string} name
   * @returns {string}
   */
  #freeName(name) {
    const taken = new Set(this.editors.map((editor) => editor.name));
    let free = name;
    for (let number = 2; taken.has(free); number++) free = name.replace(/(\.\w+)?$/, `-${number}$1`);
    return free;
  }

  /** @param {File[]} files */
  async #open(files) {
    const contents = await Promise.all(files.map(read));
    const problems = contents.filter((content) => typeof content === "string");
    if (problems.length < files.length) this.#dropBlanks();
    contents.forEach((content, index) => typeof content !== "string" && this.#add(files[index].name, content));
    showProblems(problems);
    this.#onChange(false);
  }

  /** @param {File[]} files */
  async #openFolder(files) {
    if (files.length > MOST_FOLDER_FILES || files.reduce((sum, file) => sum + file.size, 0) > LARGEST_FOLDER_MIB * 2 ** 20) {
      showProblems([`That folder has more than ${MOST_FOLDER_FILES} files or ${LARGEST_FOLDER_MIB} MiB. Run kgen check --root on it instead.`]);
      return;
    }
    if (this.holdsOwnText && !confirm("Replace your files with this folder?")) return;
    const contents = await Promise.all(files.map(read));
    this.replace([], true);
    this.#unread = contents.flatMap((content, index) =>
      typeof content === "string" ? [] : [{ name: files[index].webkitRelativePath.replace(/^[^/]*\//, ""), content }],
    );
    showProblems(contents.filter((content) => typeof content === "string"));
    this.#onChange(false);
  }

  #dropBlanks() {
    for (const editor of this.editors.filter((each) => each.isBlank)) editor.remove();
    this.editors = this.filled;
  }

  #acceptDrops() {
    const { classList } = document.body;
    document.addEventListener("dragover", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      classList.add("dropping");
    });
    document.addEventListener("dragleave", (event) => event.relatedTarget || classList.remove("dropping"));
    document.addEventListener("drop", (event) => {
      classList.remove("dropping");
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.#open([...event.dataTransfer.files]);
    });
  }
}

/**
 * @param {string} button
 * @param {string} selector A hidden file input, which the button stands in for.
 * @param {(files: File[]) => Promise<void>} open
 */
function onPick(button, selector, open) {
  const picker = /** @type {HTMLInputElement} */ (find(selector));
  onClick(button, () => picker.click());
  picker.addEventListener("change", async () => {
    await open([...(picker.files ?? [])]);
    picker.value = "";
  });
}

/** @param {string[]} problems */
function showProblems(problems) {
  find("#unopened").replaceChildren(...problems.map((problem) => el("p", {}, problem)));
  find("#unopened").hidden = problems.length === 0;
}

/**
 * @param {File} file
 * @returns {Promise<Uint8Array | string>} Its bytes, or why they were not read.
 */
async function read(file) {
  if (file.size > LARGEST_FILE_MIB * 2 ** 20) return `${file.name} was not opened: it is larger than ${LARGEST_FILE_MIB} MiB.`;
  try {
    return new Uint8Array(await file.arrayBuffer());
  } catch {
    return `${file.name} could not be read. If it is a folder, drop the files in it, or use “Open a node’s folder”.`;
  }
}
