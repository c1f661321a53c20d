// The rendered guide, with its contents list.

import { renderCode } from "./code.js";
import { el, find, findAll, onClick, setChildren } from "./dom.js";

// Only a guide that follows from a link can have addresses. A migration's follows from files, which no link holds.
const IS_ADDRESSED = "defaultLink" in document.documentElement.dataset;

export class Guide {
  #section = find("#guide");
  /** The guide's exact text, for copying and downloading. */
  #source = /** @type {HTMLElement} */ (this.#section.querySelector("[data-file]") ?? el("div", { hidden: true }));
  /** @type {Map<string, HTMLElement[]>} Most blocks outlive a changed choice, and are used again. */
  #rendered = new Map();

  /** @type {GuideBlock[] | undefined} The blocks that have yet to be laid out. */
  #undrawn;

  constructor() {
    const { dataset } = document.documentElement;
    onClick("[data-print-guide]", () => {
      dataset.print = "guide";
      addEventListener("afterprint", () => delete dataset.print, { once: true });
      print();
    });
    // The build has laid the default guide out.
    this.#layOut(findAll(".prose > *", this.#section));
  }

  /**
   * Takes a guide's text at once. Its blocks wait for draw, since it is often out of sight.
   * @param {OutputFile} [file]
   * @param {GuideBlock[]} [blocks]
   */
  show(file, blocks = []) {
    this.#section.hidden = !file;
    if (!file) {
      this.#source.remove();
      return;
    }
    this.#source.dataset.file = file.name;
    if (!this.#source.isConnected) this.#section.append(this.#source);
    if (file.content === this.#source.textContent) return;
    this.#source.textContent = file.content;
    this.#undrawn = blocks;
  }

  draw() {
    const blocks = this.#undrawn;
    if (!blocks) return;
    this.#undrawn = undefined;
    const spare = this.#rendered;
    this.#rendered = new Map();
    const elements = blocks.map((block) => {
      const key = JSON.stringify(block);
      const element = spare.get(key)?.shift() ?? renderBlock(block);
      this.#rendered.set(key, [...(this.#rendered.get(key) ?? []), element]);
      return element;
    });
    this.#layOut(elements);
  }

  /** @param {HTMLElement[]} blocks */
  #layOut(blocks) {
    addAnchors(blocks.filter((block) => block.matches("h3, h4")));
    const headings = blocks.filter((block) => block.tagName === "H3");
    if (headings.length > 1) blocks.splice(blocks.indexOf(headings[0]), 0, contentsOf(headings));
    setChildren(find(".prose", this.#section), blocks);
  }
}

/**
 * @param {GuideBlock} block
 * @returns {HTMLElement}
 */
function renderBlock({ kind, level = 1, text = [], code = "", language = "", items = [], rows = [] }) {
  switch (kind) {
    case "heading":
      // The page has the h1, so a guide's headings sit one level lower.
      return el(/** @type {"h2"} */ (`h${level + 1}`), {}, text.map(renderSpan));
    case "note":
      return el("blockquote", {}, el("p", {}, text.map(renderSpan)));
    case "list":
      return el("ul", {}, items.map((item) => el("li", {}, item.map(renderSpan))));
    case "table":
      return el("div", { class: "table-scroll", tabindex: "0" }, renderTable(rows));
    case "code": {
      const listing = el("code");
      renderCode(listing, code, language);
      const copy = el("button", { type: "button", class: "button", "data-copy": true }, "Copy");
      return el("div", { class: "snippet" }, el("pre", { tabindex: "0" }, listing), copy);
    }
    default:
      return el("p", {}, text.map(renderSpan));
  }
}

/**
 * Each cell has its column's heading, for screens too narrow to show the table as one.
 * @param {GuideSpan[][][]} rows
 * @returns {HTMLElement}
 */
function renderTable([head, ...rows]) {
  const headings = head.map((cell) => el("th", {}, cell.map(renderSpan)));
  const body = rows.map((cells) => el("tr", {}, cells.map((cell, column) => el("td", { "data-heading": headings[column].textContent ?? "" }, cell.map(renderSpan)))));
  return el("table", {}, el("thead", {}, el("tr", {}, headings)), el("tbody", {}, body));
}

/**
 * @param {GuideSpan} span
 * @returns {Node | string}
 */
function renderSpan({ text, code, strong, link }) {
  const content = link ? el("a", { href: link }, text) : code ? el("code", {}, text) : text;
  return strong ? el("strong", {}, content) : content;
}

/**
 * Gives each heading an id, and a link to itself. An id leaves the step's number out, so that it outlasts most changes of choices.
 * @param {HTMLElement[]} headings
 */
function addAnchors(headings) {
  const taken = new Set();
  for (const heading of headings) {
    const words = heading.textContent?.toLowerCase().replace(/^[\d.]+ /, "").match(/\w+(?:\.\d+)?/g) ?? [];
    const id = ["guide", ...words].join("-");
    heading.id = id;
    for (let number = 2; taken.has(heading.id); number++) heading.id = `${id}-${number}`;
    taken.add(heading.id);
    heading.querySelector(".anchor")?.remove();
    if (IS_ADDRESSED) heading.append(el("a", { ...linkTo(heading), class: "anchor", "aria-label": "Link to this step" }));
  }
}

/**
 * @param {HTMLElement} heading
 * @returns {Record<string, string | false>}
 */
function linkTo({ id }) {
  return { href: `#${id}`, "data-show": IS_ADDRESSED && id };
}

/**
 * @param {HTMLElement[]} headings
 * @returns {HTMLElement}
 */
function contentsOf(headings) {
  const items = headings.map((heading) => el("li", {}, el("a", linkTo(heading), heading.textContent)));
  return el("nav", { class: "contents", "aria-label": "Contents of the guide" }, el("p", {}, "Contents"), el("ul", {}, items));
}
