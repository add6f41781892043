import { checkInteger, codedError, domError, wrongType } from "../errors.js";
import { presentAs } from "../inspect.js";
import { setTimeout } from "../timers.js";
import { Event } from "./event.js";
import { EventTarget } from "./event_target.js";

const PERMIT = Symbol();

/** @type {(signal: AbortSignal, reason: unknown) => void} */
let abort;

export class AbortSignal extends EventTarget {
  /** @type {unknown} */
  #reason;
  #aborted = false;
  /** @type {((event: Event) => void) | null | undefined} */
  #onabort;
  /**
   * The signals that `any` made from this one.
   * @type {AbortSignal[]}
   */
  #followers = [];

  static {
    abort = (signal, reason) => {
      if (signal.#aborted) return;
      const cause = reason === undefined ? domError("This operation was aborted", "AbortError") : reason;
      // Every follower is aborted before the first listener runs.
      const reached = new Set([signal]);
      for (const each of reached) {
        each.#aborted = true;
        each.#reason = cause;
        for (const follower of each.#followers.splice(0)) if (!follower.#aborted) reached.add(follower);
      }
      for (const each of reached) each.dispatchEvent(new Event("abort"));
    };
  }

  /** @param {symbol} [permit] */
  constructor(permit = undefined) {
    if (permit !== PERMIT) throw codedError(TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
    super();
  }

  /** @param {unknown} [reason] */
  static abort(reason = undefined) {
    const signal = new AbortSignal(PERMIT);
    abort(signal, reason);
    return signal;
  }

  /** @param {number} delay */
  static timeout(delay) {
    checkInteger("delay", delay, 0, 2 ** 32 - 1);
    const signal = new AbortSignal(PERMIT);
    setTimeout(
      () => abort(signal, domError("The operation was aborted due to timeout", "TimeoutError")),
      delay,
    ).unref();
    return signal;
  }

  /** @param {Iterable<AbortSignal>} signals */
  static any(signals) {
    const sources = [...signals];
    for (const [index, source] of sources.entries()) {
      if (!(source instanceof AbortSignal)) throw wrongType(`signals[${index}]`, "an instance of AbortSignal", source);
    }
    const first = sources.find((source) => source.#aborted);
    if (first) return AbortSignal.abort(first.#reason);
    const signal = new AbortSignal(PERMIT);
    for (const source of sources) source.#followers.push(signal);
    return signal;
  }

  get aborted() {
    return this.#aborted;
  }

  get reason() {
    return this.#reason;
  }

  get onabort() {
    return this.#onabort ?? null;
  }

  set onabort(handler) {
    if (this.#onabort === undefined) this.addEventListener("abort", (event) => this.#onabort?.(event));
    this.#onabort = typeof handler === "function" ? handler : null;
  }

  throwIfAborted() {
    if (this.#aborted) throw this.#reason;
  }
}

export class AbortController {
  #signal = new AbortSignal(PERMIT);

  get signal() {
    return this.#signal;
  }

  /** @param {unknown} [reason] */
  abort(reason = undefined) {
    abort(this.#signal, reason);
  }
}

presentAs(AbortSignal, "AbortSignal", ["aborted"]);
presentAs(AbortController, "AbortController", ["signal"]);
