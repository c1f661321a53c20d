// A migration: its changes, diff, new files, what is left to decide, and the guide.

import { renderCode } from "../lib/code.js";
import { el, find, onClick, setChildren, setText } from "../lib/dom.js";
import { Refusal } from "../lib/engine.js";
import { downloadArchive, FileCards, splitGuide } from "../lib/files.js";
import { renderFinding } from "../lib/findings.js";
import { Guide } from "../lib/guide.js";
import { copy } from "../lib/transfer.js";

/** @typedef {import("./annotations.js").PlaceLinker} PlaceLinker */

// The guide below lists them all.
const MOST_LISTED = 100;

export class MigrationView {
  #cards = new FileCards(find("#file-cards"));
  #guide = new Guide();
  /** @type {OutputFile[]} */
  #files = [];
  /** @type {Map<string, HTMLElement>} A checkbox for each rule whose fix is a matter of choice. */
  #options = new Map();

  /**
   * @param {import("../lib/engine.js").Engine} engine
   * @param {() => void} onChange
   */
  constructor(engine, onChange) {
    find("#optional-fixes").addEventListener("change", onChange);
    onClick("#download-all", () => downloadArchive(engine, this.#files, "kgen-migration.tar"));
    onClick("#copy-diff", (button) => copy(button, find("#diff").textContent ?? ""));
  }

  /** @returns {string[]} The rules whose optional fixes the visitor wants. */
  get fixes() {
    return [...this.#options].filter(([, option]) => option.querySelector(":checked")).map(([rule]) => rule);
  }

  /**
   * @param {Result | Refusal} result
   * @param {PlaceLinker} showPlace
   */
  show(result, showPlace) {
    if (result instanceof Refusal) {
      this.clear();
      setText(find("#migration-note"), result.message);
      return;
    }
    const { files, guide } = splitGuide(result);
    const changes = result.changes ?? [];
    const left = result.findings.filter((finding) => finding.severity === "error");
    setText(find("#migration-note"), result.diff ? "Your comments, order and quoting are kept." : "kgen has nothing to change in these files.");
    find("#changes").replaceChildren(...changes.slice(0, MOST_LISTED).map((change) => renderChange(change, showPlace)));
    find("#left .card").replaceChildren(...left.slice(0, MOST_LISTED).map((finding) => renderFinding(finding)));
    find("#left").hidden = left.length === 0;
    renderCode(find("#diff"), result.diff ?? "", "diff");
    find("#edits").hidden = !result.diff;
    this.#offerFixes(result);
    this.#cards.show(files, false);
    this.#guide.show(guide);
    this.#files = result.files;
    find("#migrated").hidden = false;
  }

  /** @param {Result} result */
  #offerFixes({ optionalFixes = [], changes = [] }) {
    const applied = this.fixes.filter((rule) => changes.some((change) => change.rule === rule));
    const rules = [...new Set([...optionalFixes, ...applied])].sort();
    /** @param {string} rule */
    const create = (rule) => el("label", { class: "option" }, el("input", { type: "checkbox" }), el("code", {}, rule));
    this.#options = new Map(rules.map((rule) => [rule, this.#options.get(rule) ?? create(rule)]));
    setChildren(find("#optional-fixes div"), [...this.#options.values()]);
    find("#optional-fixes").hidden = rules.length === 0;
  }

  clear() {
    this.#cards.clear();
    this.#guide.show(undefined);
    find("#migrated").hidden = true;
  }
}

/**
 * @param {Change} change
 * @param {PlaceLinker} showPlace
 * @returns {HTMLElement}
 */
function renderChange(change, showPlace) {
  const details = el("div", { class: "soft" }, change.reason, " ", change.file && showPlace(change));
  return el("li", {}, el("span", { class: "badge plain" }, change.release), el("div", {}, change.summary, details));
}
