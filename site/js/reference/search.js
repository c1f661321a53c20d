// Searches the reference and the manual, in the browser, from an index that the build wrote.

import { count, el, find, pageData, setText, siteURL } from "../lib/dom.js";

/** @typedef {{title: string, kind: string, address: string, text: string, messages?: string[]}} Entry */

const MOST_HITS = 40;
const EXCERPT_LENGTH = 180;
const LONGEST_LINE = 2000;

const box = /** @type {HTMLInputElement} */ (find("#query"));

/**
 * Folds case and punctuation, so that "max-pods" finds maxPods.
 * @param {string} text
 * @returns {string}
 */
function fold(text) {
  return text.toLowerCase().replace(/[^a-z0-9]/g, "");
}

/**
 * Returns how well an entry answers. A few words must all be there; a pasted log
 * line holds dates and paths that no entry has, so half of its words will do.
 * @param {{title: string, text: string}} folded
 * @param {string[]} words
 * @param {Map<string, number>} weights
 * @returns {number}
 */
function score({ title, text }, words, weights) {
  const found = words.filter((word) => title.includes(word) || text.includes(word));
  if (found.length < (words.length > 4 ? words.length / 2 : words.length)) return 0;
  const inOrder = words.filter((word, index) => index > 0 && text.includes(words[index - 1] + word)).length;
  const matches = found.reduce((sum, word) => sum + (weights.get(word) ?? 0) * (title.includes(word) ? 3 : 1), 0);
  return matches + 3 * inOrder + (title === words.join("") ? 100 : 0) - Math.log(title.length + text.length + 1) / 10 + 1;
}

/**
 * Returns how well the best of a rule's patterns fits a line of a log, as kgen check does: the longer, the better.
 * @param {string[]} messages
 * @param {string} line Folded.
 * @returns {number}
 */
function scoreAsLogLine(messages, line) {
  const fitting = messages.map((message) => message.split(/\.\.\.|\{name\}/).map(fold)).filter((parts) => new RegExp(parts.join(".*")).test(line));
  return Math.max(0, ...fitting.map((parts) => 1000 + parts.join("").length));
}

/**
 * Returns the points for an entry that the query names: by itself, with a value, or within a line.
 * @param {Entry} entry
 * @param {string[]} names The query's words, as they are written.
 * @param {string} subject The query up to any value, if that is one word.
 * @returns {number}
 */
function scoreAsName({ title, kind }, names, subject) {
  if (!["field", "flag", "gate"].includes(kind)) return 0;
  if (title === subject) return 4000;
  if (subject && [title, title.slice(title.lastIndexOf(".") + 1)].some((name) => fold(name) === fold(subject))) return 3000;
  // A name in lower case, such as "port", is also an ordinary word.
  return /[A-Z-]/.test(title) && names.includes(title) ? 500 : 0;
}

/**
 * @param {string} text
 * @param {string} query
 * @returns {(Node | string)[]}
 */
function excerpt(text, query) {
  const terms = query.split(/[^\w.-]+/).filter((term) => term.length > 2);
  const pattern = new RegExp(`(${terms.join("|").replaceAll(".", "\\.") || "$^"})`, "i");
  const start = text.lastIndexOf(" ", Math.max(text.search(pattern) - EXCERPT_LENGTH / 4, 0)) + 1;
  const end = `${text} `.indexOf(" ", Math.min(start + EXCERPT_LENGTH, text.length));
  const part = `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
  return part.split(pattern).map((piece, index) => (index % 2 ? el("mark", {}, piece) : piece));
}

/** @param {Entry[]} entries */
function listen(entries) {
  const folded = entries.map(({ title, text }) => ({ title: fold(title), text: fold(text) }));
  /** @param {string} word A rarer word says more. */
  const weigh = (word) => Math.log(1 + entries.length / (1 + folded.filter(({ text }) => text.includes(word)).length));

  const search = () => {
    const words = box.value.split(/\s+/).map(fold).filter(Boolean).slice(0, 60);
    const weights = new Map(words.map((word) => [word, weigh(word)]));
    const line = fold(box.value.slice(0, LONGEST_LINE));
    const names = box.value.slice(0, LONGEST_LINE).split(/[^\w-]+/);
    const subject = /^\s*([\w.[\]-]+)\s*(?:$|[=:]\s*\S*\s*$)/.exec(box.value.slice(0, LONGEST_LINE))?.[1] ?? "";
    /** @type {(entry: Entry, index: number) => number} */
    const pointsOf = (entry, index) =>
      scoreAsName(entry, names, subject) + scoreAsLogLine(entry.messages ?? [], line) + score(folded[index], words, weights) / 100;
    const scored = words.length === 0 ? [] : entries.map((entry, index) => ({ entry, points: pointsOf(entry, index) }));
    const hits = scored.filter(({ points }) => points > 0).sort((a, b) => b.points - a.points);
    const items = hits.slice(0, MOST_HITS).map(({ entry: { title, kind, address, text } }) => {
      const link = el("a", { href: siteURL(address) }, title);
      return el("li", {}, link, el("span", { class: "badge plain" }, kind), el("p", { class: "note" }, excerpt(text, box.value)));
    });
    find("#hits").replaceChildren(...items);
    const best = hits.length > MOST_HITS ? `; these are the best ${MOST_HITS}` : "";
    setText(find("#hit-count"), words.length === 0 ? "" : `${count(hits.length, "result")}${best}.`);
  };
  box.addEventListener("input", () => {
    // In the entry's state, not the address: people paste log lines here.
    history.replaceState(box.value, "");
    search();
  });
  box.value ||= history.state ?? new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
  search();
}

find("form.search-box").addEventListener("submit", (event) => {
  event.preventDefault();
  document.querySelector("#hits a")?.dispatchEvent(new MouseEvent("click"));
});
fetch(siteURL(pageData().index))
  .then((response) => response.json())
  .then(listen, () => setText(find("#hit-count"), "The search index could not be loaded. Reload the page to try again."));
