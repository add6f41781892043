// The events of the HTML standard that only carry values.

import { wrongType } from "../errors.js";
import {
  checkArguments,
  defineAttributes,
  defineInterface,
  isA,
  toDictionary,
  toObject,
  toSequence,
  toUsvString,
} from "../webidl.js";

const { Event } = host.load("node:internal/event_target");

/**
 * @param {string} name
 * @param {Record<string, (value: any) => unknown>} members each takes undefined for its default
 * @returns {any}
 */
function eventWith(name, members) {
  const Class = class extends Event {
    /** @type {Record<string, unknown>} */
    #values = Object.create(null);

    static {
      defineAttributes(this, Object.keys(members), (event) => event.#values);
    }

    constructor(/** @type {string} */ type, /** @type {unknown} */ init = undefined) {
      checkArguments(arguments.length, "type");
      super(type, init);
      const source = toDictionary("init", init);
      for (const [key, convert] of Object.entries(members)) this.#values[key] = convert(source[key]);
    }
  };
  defineInterface(Class, name);
  return Class;
}

/** @type {(name: string, value: unknown) => unknown} */
function toPort(name, value) {
  if (!isA(value, "MessagePort")) throw wrongType(name, "an instance of MessagePort", value);
  return value;
}

export const MessageEvent = eventWith("MessageEvent", {
  data: (value = null) => value,
  lastEventId: (value = "") => `${value}`,
  origin: (value = "") => toUsvString(value),
  ports: (value = []) => Object.freeze(toSequence("init.ports", value, (port) => toPort("init.ports", port))),
  source: (value = null) => (value === null ? null : toPort("init.source", value)),
});

export const ErrorEvent = eventWith("ErrorEvent", {
  colno: (value) => value >>> 0,
  error: (value) => value,
  filename: (value = "") => toUsvString(value),
  lineno: (value) => value >>> 0,
  message: (value = "") => `${value}`,
});

export const PromiseRejectionEvent = eventWith("PromiseRejectionEvent", {
  promise: (value) => toObject("init.promise", value),
  reason: (value) => value,
});
