// The page's side of the engine, which runs in a worker.

/** @typedef {{resolve: (answer: any) => void, reject: (error: Error) => void}} Waiter */

// Far above the slowest real request; an engine that takes longer is stuck.
const PATIENCE_MS = 120_000;

/** The engine could not be loaded, or it stopped. */
export class EngineFailure extends Error {}

/** The engine understood a request and declined it. */
export class Refusal extends Error {
  /** @param {ChoiceError} reason */
  constructor({ problem, wayOut, choices }) {
    super(`${problem} ${wayOut}`.trim());
    this.problem = problem;
    this.wayOut = wayOut;
    /** The names of the choices at fault, the likeliest first. */
    this.choices = choices ?? [];
  }
}

export class Engine {
  /** @type {"loading" | "running" | "failed"} */
  state = "loading";
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Waiter[]} The worker answers in order. */
  #waiters = [];
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #watchdog;
  #folder;
  #onFailure;

  /**
   * @param {string} folder The address of the folder that holds the engine.
   * @param {(cause: string) => void} [onFailure]
   */
  constructor(folder, onFailure = () => {}) {
    this.#folder = folder;
    this.#onFailure = onFailure;
  }

  /**
   * Sends one request, starting the engine if it is not running.
   * @param {string} operation
   * @param {object | string} request
   * @returns {Promise<any>}
   */
  call(operation, request) {
    return new Promise((resolve, reject) => {
      this.#waiters.push({ resolve, reject });
      this.#start()?.postMessage({ operation, request });
      this.#watch();
    });
  }

  /**
   * Like call, for requests that may well be declined: a Refusal is returned, not thrown.
   * @param {string} operation
   * @param {object} request
   * @returns {Promise<any>}
   */
  async attempt(operation, request) {
    try {
      return await this.call(operation, request);
    } catch (error) {
      if (error instanceof Refusal) return error;
      throw error;
    }
  }

  /** @returns {Worker | undefined} */
  #start() {
    if (this.#worker) return this.#worker;
    this.state = "loading";
    try {
      this.#worker = new Worker(new URL("../workers/engine.js", import.meta.url));
      this.#worker.onmessage = ({ data }) => this.#receive(data);
      this.#worker.onerror = (event) => this.#fail(event.message || "its script could not be fetched");
      this.#worker.postMessage({ folder: this.#folder });
    } catch (error) {
      this.#fail(String(error));
    }
    return this.#worker;
  }

  /** @param {{started?: true, failure?: string, answer?: any}} message */
  #receive({ started, failure, answer }) {
    if (failure !== undefined) this.#fail(failure);
    else if (started) this.state = "running";
    else if (answer?.error) this.#waiters.shift()?.reject(new Refusal(answer.error));
    else this.#waiters.shift()?.resolve(answer);
    this.#watch();
  }

  #watch() {
    clearTimeout(this.#watchdog);
    if (this.state === "running" && this.#waiters.length > 0) {
      this.#watchdog = setTimeout(() => this.#fail("it stopped answering"), PATIENCE_MS);
    }
  }

  /** @param {string} cause */
  #fail(cause) {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const waiter of this.#waiters.splice(0)) waiter.reject(new EngineFailure(cause));
    this.state = "failed";
    this.#onFailure(cause);
  }
}
