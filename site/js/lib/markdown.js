// Renders the Markdown that kgen's guides are written in: headings, paragraphs,
// lists, quotes, fenced code and tables. HTML in the source stays text.

import { renderCode } from "./code.js";
import { el } from "./dom.js";

/** @typedef {{source: string, render: () => HTMLElement}} Block */
/** @typedef {(lines: string[], start: number) => {end: number, render: () => HTMLElement} | undefined} BlockReader */

const FENCE = /^(`{3,}|~{3,})\s*([\w-]*)[^`]*$/;
const HEADING = /^(#{1,6}) +(.*)/;
const ITEM = /^([-*]|\d{1,9}\.) +/;
const TABLE_RULE = /^\|[ :|-]+\|$/;
const INLINE = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /(?<ticks>`+)(?<code>[^`]|[^`][^]*?[^`])\k<ticks>(?!`)/,
    /\*\*(?<strong>\S(?:[^]*?\S)??)\*\*/,
    /(?<![\w*])\*(?<emphasis>\w(?:[^*]*[^\s*])?)\*(?![\w*])/,
    /\[(?<label>[^\]]+)\]\((?<target>https:\/\/[^\s)]+)\)/,
    /<(?<address>https:\/\/[^\s>]+)>/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);

/**
 * Splits a document into blocks, each of which can be rendered when it is needed.
 * @param {string} text
 * @returns {Block[]}
 */
export function parseBlocks(text) {
  const lines = text.split(/\r?\n/);
  /** @type {Block[]} */
  const blocks = [];
  for (let start = 0; start < lines.length; start++) {
    if (lines[start].trim() === "") continue;
    for (const read of [readFence, readHeading, readQuote, readList, readTable, readParagraph]) {
      const block = read(lines, start);
      if (!block) continue;
      blocks.push({ source: lines.slice(start, block.end).join("\n"), render: block.render });
      start = block.end - 1;
      break;
    }
  }
  return blocks;
}

/**
 * @param {string} text
 * @returns {(Node | string)[]}
 */
function renderInline(text) {
  /** @type {(Node | string)[]} */
  const nodes = [];
  let end = 0;
  for (const match of text.matchAll(INLINE)) {
    nodes.push(text.slice(end, match.index), renderSpan(match.groups ?? {}));
    end = match.index + match[0].length;
  }
  return [...nodes, text.slice(end)];
}

/**
 * @param {Record<string, string | undefined>} groups
 * @returns {Node | string}
 */
function renderSpan({ escaped, code, strong, emphasis, label, target, address }) {
  if (escaped) return escaped;
  if (code) return el("code", {}, code.replace(/^ (.*) $/, "$1"));
  if (strong) return el("strong", {}, renderInline(strong));
  if (emphasis) return el("em", {}, renderInline(emphasis));
  return el("a", { href: target ?? address }, label ? renderInline(label) : address);
}

/**
 * @param {string[]} lines
 * @returns {HTMLElement[]}
 */
function renderLines(lines) {
  return parseBlocks(lines.join("\n")).map((block) => block.render());
}

/**
 * Returns the index of the first line after start that fails the test.
 * @param {string[]} lines
 * @param {number} start
 * @param {(line: string) => boolean} belongs
 * @returns {number}
 */
function endOfRun(lines, start, belongs) {
  let end = start + 1;
  while (end < lines.length && belongs(lines[end])) end++;
  return end;
}

/** @type {BlockReader} */
function readFence(lines, start) {
  const [, fence, language] = FENCE.exec(lines[start]) ?? [];
  if (!fence) return undefined;
  const close = endOfRun(lines, start, (line) => !(line.startsWith(fence) && /^(`+|~+)\s*$/.test(line)));
  const render = () => {
    const code = el("code");
    renderCode(code, `${lines.slice(start + 1, close).join("\n")}\n`, language);
    const copy = el("button", { type: "button", class: "button", "data-copy": true }, "Copy");
    return el("div", { class: "snippet" }, el("pre", { tabindex: "0" }, code), copy);
  };
  return { end: close + 1, render };
}

/** @type {BlockReader} */
function readHeading(lines, start) {
  const [, marks, title] = HEADING.exec(lines[start]) ?? [];
  if (!marks) return undefined;
  // The page has the h1, so a guide's headings sit one level lower.
  const tag = /** @type {"h2"} */ (`h${Math.min(marks.length + 1, 6)}`);
  return { end: start + 1, render: () => el(tag, {}, renderInline(title)) };
}

/** @type {BlockReader} */
function readQuote(lines, start) {
  if (!lines[start].startsWith(">")) return undefined;
  const end = endOfRun(lines, start, (line) => line.startsWith(">"));
  const quoted = lines.slice(start, end).map((line) => line.replace(/^> ?/, ""));
  return { end, render: () => el("blockquote", {}, renderLines(quoted)) };
}

/** @type {BlockReader} */
function readList(lines, start) {
  if (!ITEM.test(lines[start])) return undefined;
  const ordered = /^\d/.test(lines[start]);
  /** @type {string[][]} */
  const items = [];
  let end = start;
  while (end < lines.length && ITEM.test(lines[end]) && /^\d/.test(lines[end]) === ordered) {
    const width = ITEM.exec(lines[end])?.[0].length ?? 0;
    const next = endOfRun(lines, end, (line) => line === "" || line.startsWith(" ".repeat(width)));
    items.push(lines.slice(end, next).map((line) => line.slice(width)));
    end = next;
  }
  const first = ordered ? String(parseInt(lines[start], 10)) : undefined;
  const render = () => el(ordered ? "ol" : "ul", { start: first }, items.map((item) => el("li", {}, renderLines(item))));
  return { end, render };
}

/** @type {BlockReader} */
function readTable(lines, start) {
  if (!lines[start].startsWith("|") || !TABLE_RULE.test(lines[start + 1] ?? "")) return undefined;
  const end = endOfRun(lines, start, (line) => line.startsWith("|"));
  const render = () => {
    const head = el("thead", {}, renderRow(lines[start], "th"));
    const body = el("tbody", {}, lines.slice(start + 2, end).map((line) => renderRow(line, "td")));
    return el("div", { class: "table-scroll", tabindex: "0" }, el("table", {}, head, body));
  };
  return { end, render };
}

/**
 * @param {string} line
 * @param {"th" | "td"} tag
 * @returns {HTMLElement}
 */
function renderRow(line, tag) {
  const cells = line.split(/(?<!\\)\|/).slice(1, -1);
  return el("tr", {}, cells.map((cell) => el(tag, {}, renderInline(cell.trim().replaceAll("\\|", "|")))));
}

/** @type {BlockReader} */
function readParagraph(lines, start) {
  const interruptions = [/^\s*$/, /^(?:>|[-*] |1\. )/, FENCE, HEADING];
  const end = endOfRun(lines, start, (line) => !interruptions.some((pattern) => pattern.test(line)));
  return { end, render: () => el("p", {}, renderInline(lines.slice(start, end).join("\n"))) };
}
