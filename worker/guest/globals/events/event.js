import { missingArgument } from "../errors.js";
import { presentAs } from "../inspect.js";
import { performance } from "../performance.js";

/** @typedef {{ bubbles?: boolean, cancelable?: boolean, composed?: boolean }} EventOptions */
/** @typedef {{ target: object | null, isDispatching: boolean, isStopped: boolean }} Dispatch */

/**
 * What EventTarget may change in an event. Undefined for anything but an event.
 * @type {(event: unknown) => Dispatch | undefined}
 */
export let dispatchOf;

/** There is no tree of targets, so nothing is captured and nothing bubbles. */
export class Event {
  #type;
  #options;
  #timeStamp = performance.now();
  #isPrevented = false;
  /** @type {Dispatch} */
  #dispatch = { target: null, isDispatching: false, isStopped: false };

  static {
    dispatchOf = (event) => (event && typeof event === "object" && #dispatch in event ? event.#dispatch : undefined);
  }

  /**
   * @param {string} type
   * @param {EventOptions} [options]
   */
  constructor(type, options = undefined) {
    if (arguments.length === 0) throw missingArgument("type");
    this.#type = `${type}`;
    this.#options = { bubbles: !!options?.bubbles, cancelable: !!options?.cancelable, composed: !!options?.composed };
  }

  get type() {
    return this.#type;
  }
  get bubbles() {
    return this.#options.bubbles;
  }
  get cancelable() {
    return this.#options.cancelable;
  }
  get composed() {
    return this.#options.composed;
  }
  get timeStamp() {
    return this.#timeStamp;
  }
  get defaultPrevented() {
    return this.#isPrevented;
  }
  get target() {
    return this.#dispatch.target;
  }
  get currentTarget() {
    return this.#dispatch.isDispatching ? this.target : null;
  }
  get eventPhase() {
    return this.#dispatch.isDispatching ? 2 : 0;
  }

  composedPath() {
    return this.#dispatch.isDispatching ? [this.target] : [];
  }
  preventDefault() {
    this.#isPrevented = this.cancelable;
  }
  stopPropagation() {}
  stopImmediatePropagation() {
    this.#dispatch.isStopped = true;
  }
}

export class CustomEvent extends Event {
  #detail;

  /**
   * @param {string} type
   * @param {EventOptions & { detail?: unknown }} [options]
   */
  constructor(type, options = undefined) {
    if (arguments.length === 0) throw missingArgument("type");
    super(type, options);
    this.#detail = options?.detail ?? null;
  }

  get detail() {
    return this.#detail;
  }
}

const SHOWN = ["type", "defaultPrevented", "cancelable", "timeStamp"];
presentAs(Event, "Event", SHOWN);
presentAs(CustomEvent, "CustomEvent", SHOWN);
