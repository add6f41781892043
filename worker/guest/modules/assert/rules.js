// Where today's Node is stricter than the assert package. bundling/adaptations.mjs has the package call these.

import { inspect } from "../../globals/inspect.js";
import { types } from "../../globals/types.js";

/** The errors whose causes are being compared: a cause may lead back to its error. */
const comparing = new Set();

/**
 * Whether two objects of one kind differ in something that their enumerable properties do not show.
 * @param {any} first
 * @param {any} second
 * @param {(first: unknown, second: unknown) => boolean} areEqual
 */
export function differUnseen(first, second, areEqual) {
  if (types.isWeakMap(first) || types.isWeakSet(first) || types.isPromise(first)) return true;
  const kind = first[Symbol.toStringTag];
  if (kind === "URL" || kind === "URLSearchParams") return `${first}` !== `${second}`;
  if (!types.isNativeError(first) || comparing.has(first)) return false;
  comparing.add(first);
  try {
    return !areEqual(first.cause, second.cause) || !areEqual(first.errors, second.errors);
  } finally {
    comparing.delete(first);
  }
}

/**
 * @param {any} thrown
 * @param {RegExp | Function} expected a pattern, a class or a test
 */
export function describeMismatch(thrown, expected) {
  if (typeof expected !== "function") {
    return `The input did not match the regular expression ${inspect(expected)}. Input:\n\n${inspect(String(thrown))}\n`;
  }
  if (!(expected.prototype instanceof Error)) {
    return `The validation function is expected to return "true".\n\nCaught error:\n\n${thrown}`;
  }
  const start = `The error is expected to be an instance of "${expected.name}". Received`;
  return thrown instanceof Error
    ? `${start} "${thrown.constructor.name}"\n\nError message:\n\n${thrown.message}`
    : `${start} "${inspect(thrown)}"`;
}
