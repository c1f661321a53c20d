// Output files, each on a card. A file's exact text is the textContent of its [data-file].

import { renderCode } from "./code.js";
import { find, findAll, fromTemplate, onClick, pageData, setChildren, setText } from "./dom.js";
import { languageOf } from "./highlight.js";
import { copy, download } from "./transfer.js";

export class FileCards {
  #container;
  /** @type {Map<string, HTMLElement>} */
  #cards = new Map();
  /** @type {Map<string, string>} The texts last shown, to light up what a choice changes. */
  #texts = new Map();
  /** @type {{settings: string[], applyLabels: Record<string, string>}} */
  #data = pageData();
  #settings = new Set(this.#data.settings);

  /** @param {HTMLElement} container Cards that the build put there are highlighted and kept. */
  constructor(container) {
    this.#container = container;
    for (const card of findAll(".card", container)) {
      const code = find("[data-file]", card);
      const [name, text] = [code.dataset.file ?? "", code.textContent ?? ""];
      renderCode(code, text, languageOf(name, text), { settings: this.#settings });
      this.#cards.set(name, card);
      this.#texts.set(name, text);
    }
  }

  /**
   * @param {OutputFile[]} files
   * @param {boolean} lightUp Whether to mark the lines that are new.
   * @returns {Set<string>} The names of the files that changed.
   */
  show(files, lightUp) {
    const changed = new Set(files.filter((file) => this.#texts.get(file.name) !== file.content).map((file) => file.name));
    this.#cards = new Map(files.map((file) => [file.name, this.#fill(file, changed.has(file.name), lightUp)]));
    this.#texts = new Map(files.map((file) => [file.name, file.content]));
    setChildren(this.#container, [...this.#cards.values()]);
    return changed;
  }

  /** Takes the cards off the page, remembering what they showed. */
  clear() {
    this.#container.replaceChildren();
  }

  /**
   * @param {OutputFile} file
   * @param {boolean} changed
   * @param {boolean} lightUp
   * @returns {HTMLElement}
   */
  #fill({ name, path, content, encoded, apply = "", note = "" }, changed, lightUp) {
    const card = this.#cards.get(name) ?? newCard(name);
    setText(find(".path", card), path === `/${name}` ? "" : path);
    setText(find(".badge", card), this.#data.applyLabels[apply] ?? apply);
    setText(find(".purpose", card), note);
    const code = find("[data-file]", card);
    if (encoded) code.dataset.encoded = encoded;
    else delete code.dataset.encoded;
    if (changed) {
      const previous = lightUp ? this.#texts.get(name) : undefined;
      renderCode(code, content, languageOf(name, content), { settings: this.#settings, previous });
    } else {
      for (const line of findAll(".changed", code)) line.classList.remove("changed");
    }
    return card;
  }
}

/**
 * @param {string} name
 * @returns {HTMLElement}
 */
function newCard(name) {
  const card = fromTemplate("file-card");
  card.id = `file-${name}`;
  find("pre code", card).dataset.file = name;
  for (const label of findAll(".file-name", card)) label.textContent = name;
  return card;
}

/**
 * @param {HTMLElement} button
 * @returns {HTMLElement}
 */
function fileOf(button) {
  return find("[data-file]", button.closest(".card, .guide") ?? button);
}

/**
 * @param {string} base64
 * @returns {BlobPart}
 */
function bytesOf(base64) {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}

onClick("[data-copy-file]", (button) => copy(button, fileOf(button).textContent ?? ""));
onClick("[data-download-file]", (button) => {
  const { dataset, textContent } = fileOf(button);
  // A migrated file is saved in the encoding that it came in.
  download(dataset.file?.split("/").at(-1) ?? "", dataset.encoded ? bytesOf(dataset.encoded) : (textContent ?? ""));
});

/**
 * Separates a result's guide from its files.
 * @param {Result} result
 * @returns {{files: OutputFile[], guide: OutputFile | undefined}}
 */
export function splitGuide({ files }) {
  const guide = files.find((file) => !file.apply && file.name.endsWith(".md"));
  return { files: files.filter((file) => file !== guide), guide };
}

/**
 * Downloads the archive that the engine makes of some files.
 * @param {import("./engine.js").Engine} engine
 * @param {OutputFile[]} files
 * @param {string} name
 */
export async function downloadArchive(engine, files, name) {
  download(name, bytesOf(await engine.call("archive", files)));
}
