// The rules that Web IDL sets for every interface of the web platform: https://webidl.spec.whatwg.org

import { codedError, domError, wrongType } from "./errors.js";
import { presentAs } from "./inspect.js";
import { bytesOf, types } from "./types.js";

/** What our own code passes to the constructors that a script may not call. */
export const PERMIT = Symbol();

/** @param {unknown} permit */
export function checkPermit(permit) {
  if (permit !== PERMIT) throw codedError(TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
}

/** @type {(value: unknown) => value is object} */
export const isObject = (value) => (typeof value === "object" && value !== null) || typeof value === "function";

/**
 * Whether it is an instance of that global class. The tag is read first, so that other values load nothing.
 * @type {(value: any, name: string) => boolean}
 */
export const isA = (value, name) => value?.[Symbol.toStringTag] === name && value instanceof host.loadGlobal(name);

/**
 * @param {number} count of the arguments that were given
 * @param {string[]} names of those that are required
 */
export function checkArguments(count, ...names) {
  if (count >= names.length) return;
  const list = names.map((name) => `"${name}"`).join(" and ");
  throw codedError(
    TypeError,
    "ERR_MISSING_ARGS",
    `The ${list} argument${names.length > 1 ? "s" : ""} must be specified`,
  );
}

/** @param {unknown} value */
export const toUsvString = (value) => `${value}`.toWellFormed();

/** @param {unknown} value */
export function toByteString(value) {
  const text = `${value}`;
  const index = text.search(/[\u0100-\uffff]/);
  if (index < 0) return text;
  throw new TypeError(
    `Cannot convert argument to a ByteString because the character at index ${index} has a value of ${text.charCodeAt(index)} which is greater than 255.`,
  );
}

const NO_MEMBERS = Object.freeze(Object.create(null));

/** @type {(name: string, value: unknown) => object} */
export function toObject(name, value) {
  if (!isObject(value)) throw wrongType(name, "of type object", value);
  return value;
}

/** @type {(name: string, value: unknown) => Record<string, any>} */
export const toDictionary = (name, value) =>
  value === undefined || value === null ? NO_MEMBERS : toObject(name, value);

/** @type {<T>(name: string, value: any, convert: (item: any) => T, iterate?: unknown) => T[]} */
export function toSequence(name, value, convert, iterate = isObject(value) && Reflect.get(value, Symbol.iterator)) {
  if (typeof iterate !== "function") throw wrongType(name, "an iterable object", value);
  const items = [];
  for (const item of { [Symbol.iterator]: () => Reflect.apply(iterate, value, []) }) items.push(convert(item));
  return items;
}

/** @type {(name: string, value: unknown, allowed: string[]) => string} */
export function toEnumeration(name, value, allowed) {
  const text = `${value}`;
  if (allowed.includes(text)) return text;
  const message = `The "${name}" argument must be one of: ${allowed.map((each) => `'${each}'`).join(", ")}. Received '${text}'`;
  throw codedError(TypeError, "ERR_INVALID_ARG_VALUE", message);
}

/**
 * An unsigned integer with [EnforceRange].
 * @type {(name: string, value: any, bits: number) => number}
 */
export function toUnsigned(name, value, bits) {
  const number = Math.trunc(+value) + 0;
  if (number >= 0 && number < 2 ** bits) return number;
  throw codedError(TypeError, "ERR_OUT_OF_RANGE", `${name} is outside the expected range of 0 to ${2 ** bits - 1}.`);
}

/** @type {(name: string, value: unknown) => Uint8Array} */
export function toBufferSource(name, value) {
  const bytes = bytesOf(value);
  if (bytes && !types.isSharedArrayBuffer(bytes.buffer)) return bytes;
  throw wrongType(name, "an instance of ArrayBuffer, Buffer, TypedArray, or DataView", value);
}

/** @typedef {(original: any) => object} Copy */

// An entry is for one object, and for those that inherit from it.
/** @type {WeakMap<object, Copy>} */
const cloners = new WeakMap();
/** @type {WeakMap<object, Copy>} */
const movers = new WeakMap();

/**
 * Says how structuredClone copies an object, or the instances of a prototype.
 * @type {(holder: object, copy: Copy) => void}
 */
export const onClone = (holder, copy) => void cloners.set(holder, copy);

/**
 * Says how structuredClone transfers them.
 * @type {(holder: object, move: Copy) => void}
 */
export const onTransfer = (holder, move) => void movers.set(holder, move);

/** @type {Copy} */
function refuse(original) {
  const message = transferFor(original)
    ? "Object that needs transfer was found in message but not listed in transferList"
    : "Cannot clone object of unsupported type.";
  throw domError(message, "DataCloneError");
}

/** @param {object} holder */
export const refuseClones = (holder) => onClone(holder, refuse);

/** @type {(table: WeakMap<object, Copy>, value: object) => Copy | undefined} */
function lookUp(table, value) {
  for (let link = value; link && !types.isProxy(link); link = Object.getPrototypeOf(link)) {
    if (table.has(link)) return table.get(link);
  }
  return undefined;
}

/**
 * Undefined unless `value` is an instance of an interface. Throws if that one cannot be copied.
 * @param {object} value
 */
export const cloneInstance = (value) => lookUp(cloners, value)?.(value);

/**
 * A function that transfers `value`, if it can be transferred.
 * @param {object} value
 */
export function transferFor(value) {
  const move = lookUp(movers, value);
  return move && (() => move(value));
}

/**
 * Gives a class the name and the property attributes of an interface.
 * @param {Function} Class
 * @param {string} name
 * @param {string[]} [shown] by `inspect`
 */
export function defineInterface(Class, name, shown = undefined) {
  for (const holder of [Class, Class.prototype]) {
    const fixed = holder === Class ? ["length", "name", "prototype"] : ["constructor"];
    for (const key of Object.getOwnPropertyNames(holder)) {
      if (!fixed.includes(key)) Object.defineProperty(holder, key, { enumerable: true });
    }
  }
  Object.defineProperty(Class, "name", { value: name });
  Object.defineProperty(Class.prototype, Symbol.toStringTag, { value: name, configurable: true });
  if (shown) presentAs(Class, name, shown);
  refuseClones(Class.prototype);
}

/**
 * Adds a read-only attribute for each of `names`.
 * @param {Function} Class
 * @param {string[]} names
 * @param {(instance: any) => Record<string, any>} valuesOf throws for anything but an instance
 */
export function defineAttributes(Class, names, valuesOf) {
  for (const name of names) {
    const holder = {
      /** @returns {unknown} */
      get [name]() {
        return valuesOf(this)[name];
      },
    };
    Object.defineProperties(Class.prototype, Object.getOwnPropertyDescriptors(holder));
  }
}

/**
 * @param {Function} Class
 * @param {Record<string, number>} constants
 */
export function defineConstants(Class, constants) {
  for (const [name, value] of Object.entries(constants)) {
    for (const holder of [Class, Class.prototype]) Object.defineProperty(holder, name, { value, enumerable: true });
  }
}

/**
 * Adds `entries`, `keys`, `values` and `forEach`, which see changes that are made while they run.
 * @param {Function} Class
 * @param {string} name
 * @param {(instance: any) => [string, unknown][]} pairsOf throws for anything but an instance
 */
export function definePairIterator(Class, name, pairsOf) {
  class PairIterator {
    #instance;
    #pick;
    #index = 0;

    /**
     * @param {object} instance
     * @param {(pair: [string, unknown]) => unknown} pick
     */
    constructor(instance, pick) {
      pairsOf(instance);
      this.#instance = instance;
      this.#pick = pick;
    }

    next() {
      const pairs = pairsOf(this.#instance);
      return this.#index < pairs.length
        ? { value: this.#pick(pairs[this.#index++]), done: false }
        : { value: undefined, done: true };
    }
  }
  defineInterface(PairIterator, `${name} Iterator`);
  Object.setPrototypeOf(PairIterator.prototype, Iterator.prototype);
  Reflect.deleteProperty(PairIterator.prototype, "constructor");

  const methods = {
    entries() {
      return new PairIterator(this, ([key, value]) => [key, value]);
    },
    keys() {
      return new PairIterator(this, ([key]) => key);
    },
    values() {
      return new PairIterator(this, ([, value]) => value);
    },
    /** @param {Function} callback */
    forEach(callback, self = undefined) {
      pairsOf(this);
      if (typeof callback !== "function") throw wrongType("callback", "of type function", callback);
      for (let index = 0, pair; (pair = pairsOf(this)[index]); index++)
        Reflect.apply(callback, self, [pair[1], pair[0], this]);
    },
  };
  Object.assign(Class.prototype, methods);
  Object.defineProperty(Class.prototype, Symbol.iterator, {
    value: methods.entries,
    writable: true,
    configurable: true,
  });
}
