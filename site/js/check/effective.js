// The settings that the kubelet ends up with, and where each came from.

import { settingURL } from "../lib/code.js";
import { count, el, find, pageData, setText } from "../lib/dom.js";

/** @typedef {import("./annotations.js").PlaceLinker} PlaceLinker */

const LONGEST_VALUE = 500;
const MOST_ROWS = 1000;

/** @type {Set<string>} */
const documented = new Set(pageData().settings);

/**
 * @param {Record<string, SettingOrigin>} origins
 * @param {PlaceLinker} showPlace
 */
export function showEffective(origins, showPlace) {
  const entries = Object.entries(origins);
  const set = entries.filter(([, origin]) => !isUntouched(origin));
  const defaults = entries.filter(([, origin]) => isUntouched(origin));
  /** @param {[string, SettingOrigin][]} some */
  const rows = (some) => some.slice(0, MOST_ROWS).map(([path, origin]) => row(path, origin, showPlace));
  find("#set-settings").replaceChildren(...rows(set));
  find("#default-settings").replaceChildren(...rows(defaults));
  setText(find("#default-count"), `${count(defaults.length, "setting")} at the default`);

  let note = "What the kubelet ends up with, once its defaults, files and flags are merged.";
  if (set.length === 0) note = "These files set nothing for the kubelet.";
  if (set.length > MOST_ROWS) note += ` These are the first ${MOST_ROWS} of ${set.length}; kgen explain lists them all.`;
  setText(find("#effective-note"), note);
  find("#set-table").hidden = set.length === 0;
  find("#defaults").hidden = defaults.length === 0;
}

/**
 * A default can also win over what a file says, as it does over a zero.
 * @param {SettingOrigin} origin
 * @returns {boolean}
 */
function isUntouched({ source, beat = [] }) {
  return source === "default" && beat.length === 0;
}

/**
 * @param {string} path
 * @param {SettingOrigin} origin
 * @param {PlaceLinker} showPlace
 * @returns {HTMLElement}
 */
function row(path, origin, showPlace) {
  /** @param {SettingOrigin} from */
  const source = (from) => (from.file ? [`${from.source}, `, showPlace(from)] : [from.source]);
  const beaten = (origin.beat ?? []).map((loser) => el("div", { class: "beaten" }, "over ", settingValue(loser.value), " from ", source(loser)));
  return el(
    "tr",
    { "data-setting": path },
    settingHeading(path),
    el("td", {}, settingValue(origin.value)),
    el("td", {}, source(origin), beaten),
  );
}

/**
 * @param {string} path
 * @returns {HTMLElement}
 */
export function settingHeading(path) {
  const name = el("code", {}, path.split(/(?<=\.)/).flatMap((part) => [part, el("wbr")]));
  return el("th", { scope: "row" }, documented.has(path) ? el("a", { href: settingURL(path), target: "_blank" }, name) : name);
}

/**
 * @param {unknown} value
 * @returns {HTMLElement}
 */
export function settingValue(value) {
  const text = JSON.stringify(value ?? null);
  return el("code", {}, text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text);
}
