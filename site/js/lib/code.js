import { el, siteURL } from "./dom.js";
import { tokenize } from "./highlight.js";

/**
 * @typedef {object} CodeOptions
 * @property {Set<string>} [settings] Dotted YAML paths that have a reference entry.
 * @property {string} [previous] The text that this replaces; new lines light up.
 */

// Past this, a file is shown as one plain text node, to keep the page responsive.
const MOST_HIGHLIGHTED_LINES = 3000;

/**
 * Shows text in a code element, whose textContent is then exactly that text.
 * @param {HTMLElement} code
 * @param {string} text
 * @param {string} language
 * @param {CodeOptions} [options]
 */
export function renderCode(code, text, language, { settings, previous } = {}) {
  const lines = text.split(/(?<=\n)/);
  if (lines.length > MOST_HIGHLIGHTED_LINES) {
    code.replaceChildren(el("span", { class: "line" }, text));
    return;
  }
  const isNew = newLineTest(previous);
  const linkOf = settings && language === "yaml" ? settingLinker(settings) : undefined;
  code.replaceChildren(
    ...lines.map((line) => el("span", { class: isNew(line) ? "line changed" : "line" }, renderLine(line, language, linkOf))),
  );
}

/**
 * @param {string} line
 * @param {string} language
 * @param {(key: string, column: number) => string | undefined} [linkOf]
 * @returns {(Node | string)[]}
 */
export function renderLine(line, language, linkOf) {
  const body = line.replace(/\r?\n$/, "");
  let column = 0;
  const nodes = tokenize(body, language).map(({ text, kind }) => {
    const href = kind === "key" ? linkOf?.(text, column) : undefined;
    column += text.length;
    if (!kind) return text;
    return el(href ? "a" : "span", { class: `t-${kind}`, href }, text);
  });
  return [...nodes, line.slice(body.length)];
}

/**
 * @param {string} path
 * @returns {string}
 */
export function settingURL(path) {
  return siteURL(`reference/fields/#${path}`);
}

/**
 * Returns a test, to be called on each line in turn, for lines that the previous text lacked.
 * @param {string | undefined} previous
 * @returns {(line: string) => boolean}
 */
function newLineTest(previous) {
  if (previous === undefined) return () => false;
  /** @type {Map<string, number>} */
  const unmatched = new Map();
  for (const line of previous.split(/(?<=\n)/)) unmatched.set(line, (unmatched.get(line) ?? 0) + 1);
  return (line) => {
    const left = unmatched.get(line) ?? 0;
    unmatched.set(line, left - 1);
    return left <= 0 && line.trim() !== "";
  };
}

/**
 * Returns a function that follows YAML keys by their indentation and links the known ones.
 * @param {Set<string>} settings
 * @returns {(key: string, column: number) => string | undefined}
 */
function settingLinker(settings) {
  /** @type {{key: string, column: number}[]} */
  let parents = [];
  return (key, column) => {
    parents = [...parents.filter((parent) => parent.column < column), { key, column }];
    const path = parents.map((parent) => parent.key).join(".");
    return settings.has(path) ? settingURL(path) : undefined;
  };
}
