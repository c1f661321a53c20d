// The rendered guide, with its contents list.

import { renderCode } from "./code.js";
import { el, find, findAll, onClick, setChildren } from "./dom.js";

export class Guide {
  #section = find("#guide");
  /** The guide's exact text, for copying and downloading. */
  #source = /** @type {HTMLElement} */ (this.#section.querySelector("[data-file]") ?? el("div", { hidden: true }));
  /** @type {Map<string, HTMLElement[]>} Most blocks outlive a changed choice, and are used again. */
  #rendered = new Map();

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
  /** @type {(tag: "th" | "td", cells: GuideSpan[][]) => HTMLElement} */
  const row = (tag, cells) => el("tr", {}, cells.map((cell) => el(tag, {}, cell.map(renderSpan))));
  switch (kind) {
    case "heading":
      // The page has the h1, so a guide's headings sit one level lower.
      return el(/** @type {"h2"} */ (`h${level + 1}`), {}, text.map(renderSpan));
    case "note":
      return el("blockquote", {}, el("p", {}, text.map(renderSpan)));
    case "list":
      return el("ul", {}, items.map((item) => el("li", {}, item.map(renderSpan))));
    case "table": {
      const table = el("table", {}, el("thead", {}, row("th", rows[0])), el("tbody", {}, rows.slice(1).map((cells) => row("td", cells))));
      return el("div", { class: "table-scroll", tabindex: "0" }, table);
    }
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
 * @param {GuideSpan} span
 * @returns {Node | string}
 */
function renderSpan({ text, code, strong, link }) {
  const content = link ? el("a", { href: link }, text) : code ? el("code", {}, text) : text;
  return strong ? el("strong", {}, content) : content;
}

/**
 * @param {HTMLElement[]} headings
 * @returns {HTMLElement}
 */
function contentsOf(headings) {
  const items = headings.map((heading, index) => {
    heading.id = `guide-${index + 1}`;
    return el("li", {}, el("a", { href: `#${heading.id}` }, heading.textContent));
  });
  return el("nav", { class: "contents", "aria-label": "Contents of the guide" }, el("p", {}, "Contents"), el("ul", {}, items));
}
