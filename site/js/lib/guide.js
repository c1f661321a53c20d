// The rendered guide, with its contents list.

import { el, find, onClick, setChildren } from "./dom.js";
import { parseBlocks } from "./markdown.js";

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
    if (this.#source.textContent) this.#render(this.#source.textContent);
  }

  /** @param {OutputFile | undefined} file */
  show(file) {
    this.#section.hidden = !file;
    if (!file) {
      this.#source.remove();
      return;
    }
    this.#source.dataset.file = file.name;
    if (!this.#source.isConnected) this.#section.append(this.#source);
    if (file.content === this.#source.textContent) return;
    this.#source.textContent = file.content;
    this.#render(file.content);
  }

  /** @param {string} markdown */
  #render(markdown) {
    const spare = this.#rendered;
    this.#rendered = new Map();
    const blocks = parseBlocks(markdown).map(({ source, render }) => {
      const block = spare.get(source)?.shift() ?? render();
      this.#rendered.set(source, [...(this.#rendered.get(source) ?? []), block]);
      return block;
    });
    const headings = blocks.filter((block) => block.tagName === "H3");
    if (headings.length > 1) blocks.splice(blocks.indexOf(headings[0]), 0, contentsOf(headings));
    setChildren(find(".prose", this.#section), blocks);
  }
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
