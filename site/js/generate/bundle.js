// The generated bundle on the page: command, findings, files and guide.

import { renderCode } from "../lib/code.js";
import { el, find, findAll, onClick, pageData, setText } from "../lib/dom.js";
import { downloadArchive, FileCards, splitGuide } from "../lib/files.js";
import { renderFinding } from "../lib/findings.js";
import { Guide } from "../lib/guide.js";
import { copy } from "../lib/transfer.js";

export class Bundle {
  #cards = new FileCards(find("#file-cards"));
  #guide = new Guide();
  #defaultLink = document.documentElement.dataset.defaultLink;
  /** @type {string | undefined} The link of what is shown. */
  #link = this.#defaultLink;
  /** @type {OutputFile[]} */
  #files = [];
  /** @type {Record<string, string>} How each release was verified. */
  #verification = pageData().verification;

  /** @param {import("../lib/engine.js").Engine} engine */
  constructor(engine) {
    onClick("#download-all", () => downloadArchive(engine, this.#files, "kgen.tar"));
    onClick("#copy-snippet", async (button) => copy(button, await engine.call("shellSnippet", this.#files)));
  }

  /**
   * Reports whether what is shown is known to be the output for a link.
   * @param {string} link
   * @returns {boolean}
   */
  answers(link) {
    return (link || this.#defaultLink) === this.#link;
  }

  /**
   * @param {Result} result
   * @param {boolean} lightUp
   * @returns {number} How many files changed.
   */
  show(result, lightUp) {
    const { files, guide } = splitGuide(result);
    const changed = this.#cards.show(files, lightUp);
    this.#guide.show(guide, result.guide);
    this.#files = result.files;
    this.#link = result.link;

    renderCode(find("#command"), result.command ?? "", "shell");
    const entries = files.map(({ name }) => el("a", { href: `#file-${name}`, class: lightUp && changed.has(name) && "changed" }, name));
    find("#file-index").replaceChildren(...entries.map((entry) => el("li", {}, entry)));
    find("#findings").replaceChildren(...result.findings.map((finding) => renderFinding(finding)));
    setText(find("#verification span"), this.#verification[String(result.choices.kubernetes)] ?? "");
    find("#findings").hidden = result.findings.length === 0;
    for (const button of findAll(".section-bar button")) button.removeAttribute("disabled");
    find("#output").hidden = false;
    find("#answer").style.minHeight = "";
    return changed.size;
  }

  /** Shows no output, since the choices have none. */
  clear() {
    // Holding the page's height keeps the visitor's place for when the output returns.
    const answer = find("#answer");
    answer.style.minHeight = `${innerHeight - answer.getBoundingClientRect().top}px`;
    find("#output").hidden = true;
    this.#cards.clear();
    this.#guide.show();
    this.#link = undefined;
  }
}
