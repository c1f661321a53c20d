// The picker of two releases. It only sets the address: styles do the rest.

import { find } from "../lib/dom.js";

const RECENT_HOPS = 3;

const from = /** @type {HTMLSelectElement} */ (find("#range-from"));
const to = /** @type {HTMLSelectElement} */ (find("#range-to"));

function showAddress() {
  const range = document.getElementById(location.hash.slice(1));
  if (range?.matches(".range")) [from.value, to.value] = range.id.split("-");
  else [from.selectedIndex, to.selectedIndex] = [0, to.length - 1];
}

find("#range-picker").addEventListener("change", ({ target }) => {
  // The options at one index are the two ends of one hop.
  if (from.selectedIndex > to.selectedIndex) {
    if (target === from) to.selectedIndex = from.selectedIndex;
    else from.selectedIndex = to.selectedIndex;
  }
  location.hash = `${from.value}-${to.value}`;
  // Following the address has moved the focus.
  if (target instanceof HTMLElement) target.focus();
});
addEventListener("hashchange", showAddress);
// Most visitors are near the newest releases, which the full list has last.
if (!location.hash) location.replace(`#${from.options[from.length - RECENT_HOPS].value}-${to.options[to.length - 1].value}`);
showAddress();
