// The generated bundle on the page: command, findings, files and guide.

import { renderCode } from "../lib/code.js";
import { el, find, findAll, onClick, pageData, setText } from "../lib/dom.js";
import { Output } from "../lib/files.js";
import { renderFinding } from "../lib/findings.js";
import { copy } from "../lib/transfer.js";

export class Bundle {
  #output;
  #defaultLink = document.documentElement.dataset.defaultLink;
  /** @type {string | undefined} The link of what is shown. */
  #link = this.#defaultLink;
  /** @type {Record<string, string>} How each release was verified. */
  #verification = pageData().verification;

  /** @param {import("../lib/engine.js").Engine} engine */
  constructor(engine) {
    this.#output = new Output(engine, "kgen.tar");
    onClick("#copy-snippet", async (button) => copy(button, await engine.call("shellSnippet", this.#output.files)));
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
    const { names, changed } = this.#output.show(result, lightUp);
    this.#link = result.link;
    // Only a cluster as a whole has no link of its own. It shows its guide, and offers the folders.
    find("#output").classList.toggle("whole-cluster", !result.link);

    renderCode(find("#command"), result.command ?? "", "shell");
    const entries = names.map((name) => el("a", { href: `#file-${name}`, class: lightUp && changed.has(name) && "changed" }, name));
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
    this.#output.clear();
    this.#link = undefined;
  }
}
