// Picks the cluster, a pool or a named node. Pools and nodes have a list each, so that hundreds of nodes do not bury the pools.

import { el, find, onClick } from "../lib/dom.js";

export class Switcher {
  #pool = /** @type {HTMLSelectElement} */ (find("#member-pool"));
  #node = /** @type {HTMLSelectElement} */ (find("#member-node"));
  #adding = /** @type {HTMLFormElement} */ (find("#new-pool"));

  /**
   * @param {(member: Member) => void} onChoose
   * @param {(pool: string) => void} onAdd
   */
  constructor(onChoose, onAdd) {
    const name = /** @type {HTMLInputElement} */ (find("input", this.#adding));
    this.#pool.addEventListener("change", () => {
      // The old pool's nodes are out of reach until the new pool's are listed.
      this.#node.length = 1;
      onChoose({ pool: this.#pool.value });
    });
    this.#node.addEventListener("change", () => onChoose({ pool: this.#pool.value, node: this.#node.value }));
    onClick("#add-pool", () => {
      this.#showAdding(Boolean(this.#adding.hidden));
      name.focus();
    });
    this.#adding.addEventListener("submit", (event) => {
      event.preventDefault();
      onAdd(name.value.trim());
    });
  }

  /**
   * @param {Member[]} members
   * @param {Member} shown
   */
  show(members, shown) {
    offer(this.#pool, members.flatMap(({ pool = "", node }) => (node ? [] : pool)), shown.pool);
    offer(this.#node, members.flatMap(({ pool, node }) => (node && pool === shown.pool ? node : [])), shown.node);
  }

  endAdding() {
    this.#adding.reset();
    this.#showAdding(false);
    find("#add-pool").focus();
  }

  /** @param {boolean} isAdding */
  #showAdding(isAdding) {
    this.#adding.hidden = !isAdding;
    find("#add-pool").ariaExpanded = String(isAdding);
  }
}

/**
 * Lists names after a select's first option, and hides it if there are none.
 * @param {HTMLSelectElement} select
 * @param {string[]} names
 * @param {string} [chosen]
 */
function offer(select, names, chosen = "") {
  const [first, ...listed] = select.options;
  if (listed.map((option) => option.value).join() !== names.join()) select.replaceChildren(first, ...names.map((name) => el("option", {}, name)));
  select.value = chosen;
  /** @type {HTMLElement} */ (select.parentElement).hidden = names.length === 0;
}
