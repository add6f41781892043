import { checkType, codedError, wrongType } from "../globals/errors.js";
import { format, formatWithOptions, inspect, stripVTControlCharacters } from "../globals/inspect.js";
import { queueMicrotask } from "../globals/microtasks.js";
import { TextDecoder, TextEncoder } from "../globals/text/coding.js";
import { types } from "../globals/types.js";

/** @typedef {(this: unknown, ...values: any[]) => any} Callable */

const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");

/**
 * @param {Callable} wrapper
 * @param {Callable} original
 */
const disguise = (wrapper, original) => Object.defineProperties(wrapper, Object.getOwnPropertyDescriptors(original));

/** @param {Callable & { [PROMISIFIED]?: Callable }} original */
function promisify(original) {
  checkType("original", original, "function");
  if (original[PROMISIFIED]) return original[PROMISIFIED];
  /** @type {Callable} */
  const promised = function (...values) {
    return new Promise((resolve, reject) => {
      /** @type {Callable} */
      const settle = (error, value) => (error ? reject(error) : resolve(value));
      Reflect.apply(original, this, [...values, settle]);
    });
  };
  return Object.defineProperty(disguise(promised, original), PROMISIFIED, { value: promised, configurable: true });
}
promisify.custom = PROMISIFIED;

/** @param {Callable} original */
function callbackify(original) {
  checkType("original", original, "function");
  /** @param {unknown} reason */
  const asError = (reason) =>
    reason ||
    Object.assign(codedError(Error, "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value"), { reason });
  /** @type {Callable} */
  return function (...values) {
    const callback = values.pop();
    checkType("callback", callback, "function");
    Reflect.apply(original, this, values).then(
      (/** @type {unknown} */ value) => queueMicrotask(() => callback.call(this, null, value)),
      (/** @type {unknown} */ reason) => queueMicrotask(() => callback.call(this, asError(reason))),
    );
  };
}

/**
 * @param {Function} Child
 * @param {Function} Parent
 */
function inherits(Child, Parent) {
  checkType("ctor", Child, "function");
  checkType("superCtor", Parent, "function");
  Object.defineProperty(Child, "super_", { value: Parent, writable: true, configurable: true });
  Object.setPrototypeOf(Child.prototype, Parent.prototype);
}

/**
 * @param {Callable} original
 * @param {string} message
 */
function deprecate(original, message) {
  const WARN = 2;
  let hasWarned = false;
  /** @type {Callable} */
  const warning = function (...values) {
    if (!hasWarned) host.log(WARN, `DeprecationWarning: ${message}`);
    hasWarned = true;
    return new.target ? Reflect.construct(original, values, new.target) : Reflect.apply(original, this, values);
  };
  return disguise(warning, original);
}

/**
 * A log is no terminal, so the text stays plain, as Node's does when its output is piped.
 * @param {string | string[]} _styles
 * @param {string} text
 */
function styleText(_styles, text) {
  if (typeof text !== "string") throw wrongType("text", "of type string", text);
  return text;
}

export default {
  callbackify,
  debuglog: () => Object.assign(() => {}, { enabled: false }),
  deprecate,
  format,
  formatWithOptions,
  inherits,
  inspect,
  isArray: Array.isArray,
  /** @type {(first: unknown, second: unknown) => boolean} */
  isDeepStrictEqual: (first, second) => host.load("comparisons").isDeepStrictEqual(first, second),
  promisify,
  stripVTControlCharacters,
  styleText,
  TextDecoder,
  TextEncoder,
  /** @param {unknown} text */
  toUSVString: (text) => `${text}`.toWellFormed(),
  // New functions in a new object: a script gets no native, and cannot change what the globals rely on.
  types: Object.fromEntries(
    Object.entries(types).map(([name, test]) => [name, (/** @type {unknown} */ value) => test(value)]),
  ),
};
