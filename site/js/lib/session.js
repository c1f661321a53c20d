// Keeps a page's output in step with its inputs, through engine failures.

import { announce, find, onClick, setText, siteURL } from "./dom.js";
import { Engine, EngineFailure } from "./engine.js";

const RETRY_DELAYS_MS = [1000, 5000, 20_000];

export class Session {
  #root = document.documentElement;
  engine = new Engine(siteURL(this.#root.dataset.engine ?? ""), (cause) => this.#reportFailure(cause));
  #version = 0;
  #busy = false;
  #failures = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #update;

  /**
   * @param {(isCurrent: () => boolean) => Promise<void>} update Asks the engine and shows
   *   its answers. After each wait, it gives up unless its inputs are still current.
   */
  constructor(update) {
    this.#update = update;
    onClick("#retry", () => this.refresh());
    // Whichever request met the failure, the notice has said so.
    addEventListener("unhandledrejection", (event) => event.reason instanceof EngineFailure && event.preventDefault());
    addEventListener("online", () => this.#failures > 0 && this.refresh());
  }

  /**
   * Notes that the inputs have changed. One update runs at a time, so quick
   * changes cost one more update, not one each.
   * @param {number} [delay] How long to wait for further changes, in milliseconds.
   */
  refresh(delay = 0) {
    delete this.#root.dataset.ready;
    this.#version++;
    clearTimeout(this.#timer);
    this.#timer = delay > 0 ? setTimeout(() => this.refresh(), delay) : undefined;
    if (delay === 0 && !this.#busy) this.#catchUp();
  }

  async #catchUp() {
    this.#busy = true;
    try {
      let version;
      do {
        const started = (version = this.#version);
        await this.#update(() => started === this.#version);
      } while (version !== this.#version && !this.#timer);
      if (version === this.#version && this.engine.state === "running") this.#reportReady();
    } finally {
      this.#busy = false;
      document.dispatchEvent(new Event("engine-settled"));
    }
  }

  #reportReady() {
    this.#failures = 0;
    find("#engine-failure").hidden = true;
    this.#root.dataset.ready = "";
  }

  /** @param {string} cause */
  #reportFailure(cause) {
    delete this.#root.dataset.ready;
    setText(find("#engine-failure-cause"), cause);
    find("#engine-failure").hidden = false;
    if (this.#failures === 0) announce("The engine is not running.");
    const delay = RETRY_DELAYS_MS[this.#failures++];
    if (delay) this.refresh(delay);
  }
}
