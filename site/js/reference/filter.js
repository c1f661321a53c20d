// Narrows a long reference list by words, and by release where its entries have one.

import { find, findAll, setText } from "../lib/dom.js";

const form = /** @type {HTMLFormElement} */ (find(".filter"));
const entries = findAll("[data-entry]").map((element) => ({ element, text: element.textContent?.toLowerCase() ?? "" }));

function filter() {
  const values = new FormData(form);
  const words = String(values.get("words")).toLowerCase().split(/\s+/);
  const release = String(values.get("release") ?? "");
  let shown = 0;
  for (const { element, text } of entries) {
    element.hidden = !words.every((word) => text.includes(word)) || (release !== "" && !existsIn(element, release));
    if (!element.hidden) shown++;
  }
  for (const group of findAll("[data-entry-group]")) group.hidden = !group.querySelector("[data-entry]:not([hidden])");
  setText(find("output", form), `${shown} of ${entries.length}`);
}

/**
 * @param {HTMLElement} entry
 * @param {string} release
 * @returns {boolean}
 */
function existsIn({ dataset: { added, removed } }, release) {
  /** @param {string} other */
  const since = (other) => release.localeCompare(other, "en", { numeric: true }) >= 0;
  return (!added || since(added)) && !(removed && since(removed));
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
filter();
