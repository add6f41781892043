// Runs the modules that bundling/node_library.mjs takes from Node.

import { bindings } from "./bindings.js";
import { basicProcess } from "./process_basics.js";
import { standIns } from "./stand_ins.js";

const { apply, getPrototypeOf } = Reflect;
const isPrototypeOf = Function.prototype.call.bind(Object.prototype.isPrototypeOf);

/** @type {Record<string, { exports: any } | undefined>} */
const modules = Object.create(null);
const primordials = {};

/**
 * @param {string} id as Node names it
 * @returns {any} in a cycle, the exports so far
 */
export function requireFromNode(id) {
  if (!modules[id] && standIns[id]) modules[id] = { exports: standIns[id](requireFromNode) };
  return modules[id] ? modules[id].exports : host.load(`node:${id}`);
}

/** @param {string} name */
const internalBinding = (name) => bindings[name](requireFromNode);

/**
 * What each module's bundle calls.
 * @param {string} id
 * @param {Function} body
 */
export function run(id, body) {
  const module = (modules[id] = { exports: {} });
  try {
    apply(body, undefined, [module.exports, requireFromNode, module, basicProcess, internalBinding, primordials]);
  } catch (thrown) {
    // The stack may have run out, and a later try succeed.
    delete modules[id];
    throw thrown;
  }
  return module.exports;
}

/** @type {(value: object, id: string, name: string) => boolean} */
const isInstance = (value, id, name) => isPrototypeOf(modules[id]?.exports[name]?.prototype ?? primordials, value);

/**
 * Whether it is what a chain of `.on(...)` or `.pipe(...)` gives. A script's own subclass of EventEmitter may be data.
 * @param {any} value
 */
export function isEventSource(value) {
  const { events } = modules;
  if (!events || typeof value !== "object" || value === null || host.types.isProxy(value)) return false;
  return (
    getPrototypeOf(value) === events.exports.prototype ||
    isInstance(value, "internal/streams/legacy", "Stream") ||
    isInstance(value, "internal/readline/interface", "Interface")
  );
}

/**
 * @param {any} value
 * @returns {Uint8Array | undefined} a copy of its content, if it is a Blob
 */
export function bytesOfBlob(value) {
  if (host.types.isProxy(value) || !isInstance(value, "internal/blob", "Blob")) return undefined;
  const { getBlobDataSync, isBlob } = requireFromNode("internal/blob");
  return isBlob(value) ? new Uint8Array(getBlobDataSync(value)) : undefined;
}
