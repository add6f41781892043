import { codedError, wrongType } from "../errors.js";
import { presentAs } from "../inspect.js";
import { queueMicrotask } from "../microtasks.js";
import { dispatchOf } from "./event.js";

/** @import { Event } from "./event.js" */
/** @typedef {((event: Event) => void) | { handleEvent(event: Event): void }} Callback */
/** @typedef {{ capture?: boolean, once?: boolean, signal?: EventTarget & { aborted: boolean } }} Options */
/** @typedef {{ callback: Callback, capture: boolean, once: boolean, isRemoved: boolean }} Listener */

/** @param {boolean | Options} [options] */
const captures = (options) => !!(typeof options === "object" ? options?.capture : options);

/**
 * As in Node, a listener's exception is uncaught, but only after the other listeners and the caller have run.
 * @param {Callback} callback
 * @param {EventTarget} target
 * @param {Event} event
 */
function notify(callback, target, event) {
  try {
    if (typeof callback === "function") Reflect.apply(callback, target, [event]);
    else callback.handleEvent?.(event);
  } catch (thrown) {
    queueMicrotask(() => {
      throw thrown;
    });
  }
}

export class EventTarget {
  /** @type {Map<string, Set<Listener>>} */
  #listeners = new Map();

  /**
   * @param {string} type
   * @param {Callback | null} callback
   * @param {boolean | Options} [options]
   */
  addEventListener(type, callback, options = undefined) {
    if (callback === null || callback === undefined) return;
    if (Object(callback) !== callback) throw wrongType("listener", "an instance of EventListener", callback);
    const { once = false, signal = undefined } = (typeof options === "object" && options) || {};
    const capture = captures(options);
    if (signal?.aborted || this.#find(type, callback, capture)) return;

    const listener = { callback, capture, once, isRemoved: false };
    signal?.addEventListener("abort", () => this.#remove(type, listener), { once: true });
    this.#listeners.set(`${type}`, (this.#listeners.get(`${type}`) ?? new Set()).add(listener));
  }

  /**
   * @param {string} type
   * @param {Callback} callback
   * @param {boolean | Options} [options]
   */
  removeEventListener(type, callback, options = undefined) {
    const listener = this.#find(type, callback, captures(options));
    if (listener) this.#remove(type, listener);
  }

  /** @param {Event} event */
  dispatchEvent(event) {
    const dispatch = dispatchOf(event);
    if (!dispatch) throw wrongType("event", "an instance of Event", event);
    if (dispatch.isDispatching) {
      throw codedError(Error, "ERR_EVENT_RECURSION", `The event "${event.type}" is already being dispatched`);
    }
    dispatch.target = this;
    dispatch.isDispatching = true;
    for (const listener of [...(this.#listeners.get(event.type) ?? [])]) {
      if (dispatch.isStopped) break;
      if (listener.isRemoved) continue;
      if (listener.once) this.#remove(event.type, listener);
      notify(listener.callback, this, event);
    }
    dispatch.isDispatching = dispatch.isStopped = false;
    return !event.defaultPrevented;
  }

  /**
   * @param {string} type
   * @param {Callback} callback
   * @param {boolean} capture
   */
  #find(type, callback, capture) {
    for (const listener of this.#listeners.get(`${type}`) ?? []) {
      if (listener.callback === callback && listener.capture === capture) return listener;
    }
    return undefined;
  }

  /**
   * @param {string} type
   * @param {Listener} listener
   */
  #remove(type, listener) {
    listener.isRemoved = true;
    this.#listeners.get(`${type}`)?.delete(listener);
  }
}

presentAs(EventTarget, "EventTarget", []);
