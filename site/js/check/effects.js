// The effective settings that a migration changes.

import { count, el, find, setText } from "../lib/dom.js";
import { settingHeading, settingValue } from "./effective.js";

const MOST_ROWS = 1000;

/** @type {Record<string, string>} Any other cause is a rule. */
const CAUSES = { default: "the default changes", release: "the new version reads it differently" };

/** @param {Effect[]} effects */
export function showEffects(effects) {
  const changed = effects.filter((effect) => !isNewDefault(effect));
  const added = effects.filter(isNewDefault);
  find("#changed-effects").replaceChildren(...changed.slice(0, MOST_ROWS).map(row));
  find("#added-effects").replaceChildren(...added.slice(0, MOST_ROWS).map(row));
  setText(find("#added summary"), `${count(added.length, "new setting")} at the default`);

  let note = changed.length > 0 ? "" : "No setting that the node has today changes.";
  if (changed.length > MOST_ROWS) note = `These are the first ${MOST_ROWS} of ${changed.length}; kgen migrate lists them all.`;
  setText(find("#effects-note"), note);
  find("#effects-note").hidden = !note;
  find("#changed").hidden = changed.length === 0;
  find("#added").hidden = added.length === 0;
}

/**
 * @param {Effect} effect
 * @returns {boolean}
 */
function isNewDefault({ cause, before }) {
  return cause === "default" && before === null;
}

/**
 * @param {Effect} effect
 * @returns {HTMLElement}
 */
function row({ setting, before, after, cause }) {
  const heading = settingHeading(setting);
  heading.append(el("div", { class: "cause" }, CAUSES[cause] ?? cause));
  /** @param {unknown} value */
  const cell = (value) => el("td", {}, value === null ? el("span", { class: "soft" }, "unset") : settingValue(value));
  return el("tr", { "data-effect": setting }, heading, cell(before), cell(after));
}
