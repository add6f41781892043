// From a script's value to JSON. V8 writes plain data by itself. Anything else is first copied into plain data,
// in one pass, so that each getter and each `toJSON` runs once.

import { bytesOfBlob } from "../modules/index.js";
import { isError, withHint } from "./failures.js";
import * as built from "./intrinsics.js";
import {
  apply,
  bareArray,
  Bytes,
  exec,
  includes,
  isArray,
  keys,
  Number,
  String,
  stringify,
  TypeError,
} from "./intrinsics.js";
import { warn } from "./log.js";
import { isTag, pathStep } from "./paths.js";

/** @typedef {{ root: string, maxBytes: number, maxDepth: number }} Bounds `root` is what messages call the value */

/** What `encode` gives in place of text. */
export const Excess = { size: 1, depth: 2 };

const TAG_START = /\{"\$(?:bytes|bigint|literal)":/;
const DEEP = 500;
const LARGEST_SAFE = BigInt(Number.MAX_SAFE_INTEGER);

// Objects made from it inherit nothing, yet V8 keeps them in its fast form.
const Bare = /** @type {new () => Record<string, unknown>} */ (/** @type {unknown} */ (function () {}));
Bare.prototype = Object.create(null);

/**
 * @param {string} tag
 * @param {unknown} content
 */
function tagged(tag, content) {
  const object = new Bare();
  object[tag] = content;
  return object;
}

class Copier {
  /** @type {number | undefined} one of Excess */
  excess;
  depth = 0;
  // The containers that are being copied, outermost first, and the key under which each was found.
  #ancestors = bareArray();
  #keys = bareArray();
  #bounds;
  #room;
  #hasWarned = false;

  /** @param {Bounds} bounds */
  constructor(bounds) {
    this.#bounds = bounds;
    this.#room = bounds.maxBytes;
  }

  /**
   * @param {any} value
   * @param {string | number} key
   * @returns {unknown} undefined for what JSON leaves out
   */
  copy(value, key) {
    const type = typeof value;
    if ((type === "object" && value !== null) || type === "function" || type === "bigint") {
      const { toJSON } = value;
      // A Buffer's own would list its bytes.
      if (typeof toJSON === "function" && host.kindOf(value) !== "bytes") value = apply(toJSON, value, [String(key)]);
    }
    switch (typeof value) {
      case "object":
        return value === null ? null : this.#copyObject(value, key);
      case "bigint":
        return this.#copyBigInt(value);
      case "string":
        this.#spend(value.length);
        return value;
      case "number":
      case "boolean":
        return value;
      default:
        return undefined;
    }
  }

  /**
   * Counts no more than the text will take, so that a value far past the limit is refused before it is copied.
   * @param {number} bytes
   */
  #spend(bytes) {
    if ((this.#room -= bytes) < 0) this.#giveUp(Excess.size);
  }

  /** @param {number} excess */
  #giveUp(excess) {
    throw (this.excess = excess);
  }

  /** @param {number} depth */
  #path(depth) {
    let path = this.#bounds.root;
    for (let level = 1; level <= depth; level++) path += pathStep(this.#keys[level]);
    return path;
  }

  /** @param {bigint} value */
  #copyBigInt(value) {
    if (value >= -LARGEST_SAFE && value <= LARGEST_SAFE) return Number(value);
    const digits = String(value);
    this.#spend(digits.length);
    return tagged("$bigint", digits);
  }

  /**
   * @param {object} value
   * @param {string | number} key
   */
  #copyObject(value, key) {
    const depth = this.depth;
    this.#keys[depth] = key;
    for (let level = 0; level < depth; level++) {
      if (this.#ancestors[level] !== value) continue;
      const error = new TypeError(`The value is circular: ${this.#path(depth)} refers back to ${this.#path(level)}.`);
      throw withHint(error, "JSON cannot hold a cycle. Leave that reference out, or put an id in its place.");
    }
    if (depth > this.#bounds.maxDepth) this.#giveUp(Excess.depth);
    this.#ancestors[this.depth++] = value;
    const copy = this.#copyByKind(value);
    this.depth--;
    return copy;
  }

  /** @param {any} value */
  #copyByKind(value) {
    if (isArray(value)) return this.#copyElements(value, value.length);
    switch (host.kindOf(value)) {
      case "set": {
        const elements = bareArray();
        built.forEachOfSet(value, (/** @type {unknown} */ element) => (elements[elements.length] = element));
        return this.#copyElements(elements, elements.length);
      }
      case "map":
        return this.#copyMap(value);
      case "buffer":
        return this.#copyBytes(new Bytes(value), built.typedArrayParts);
      case "bytes":
        return this.#copyBytes(value, built.typedArrayParts);
      case "view":
        return this.#copyBytes(value, built.dataViewParts);
      case "numbers":
        return this.#copyElements(value, built.typedArrayLength(value));
      case "boxed number":
        return +value;
      case "boxed string":
        return this.copy(String(value), "");
      case "boxed boolean":
        return built.booleanValue(value);
      case "boxed bigint":
        return this.#copyBigInt(built.bigIntValue(value));
      case "promise":
        if (!this.#hasWarned)
          warn(`${this.#path(this.depth - 1)} is a promise, which becomes {}. Is an await missing?`);
        this.#hasWarned = true;
    }
    const isPlain = built.getPrototypeOf(value) === built.objectPrototype;
    if (!isPlain && built.isRawJSON(value)) return value;
    const content = !isPlain && bytesOfBlob(value);
    if (content) return this.#copyBytes(content, built.typedArrayParts);
    return this.#copyMembers(value, !isPlain && isError(value) ? ["name", "message"] : keys(value));
  }

  /**
   * @param {ArrayLike<unknown>} elements
   * @param {number} length
   */
  #copyElements(elements, length) {
    this.#spend(2 * length + 1);
    const copy = bareArray(length);
    for (let index = 0; index < length; index++) copy[index] = this.copy(elements[index], index);
    return copy;
  }

  /**
   * @param {any} object
   * @param {string[]} names
   */
  #copyMembers(object, names) {
    const copy = new Bare();
    let count = 0;
    let lastName = "";
    for (let index = 0; index < names.length; index++) {
      const name = names[index];
      const member = this.copy(object[name], name);
      if (member === undefined) continue;
      this.#spend(name.length + 4);
      copy[(lastName = name)] = member;
      count++;
    }
    return count === 1 && isTag(lastName) ? tagged("$literal", copy) : copy;
  }

  /** @param {Map<unknown, unknown>} map */
  #copyMap(map) {
    const pairs = bareArray();
    /** @type {Record<string, unknown> | undefined} */
    let object = new Bare();
    built.forEachOfMap(map, (/** @type {unknown} */ value, /** @type {unknown} */ key) => {
      pairs[pairs.length] = built.setPrototypeOf([key, value], null);
      if (typeof key !== "string") object = undefined;
      else if (object) object[key] = value;
    });
    return object ? this.#copyMembers(object, keys(object)) : this.#copyElements(pairs, pairs.length);
  }

  /**
   * @param {ArrayBufferView} view
   * @param {typeof built.typedArrayParts} parts
   */
  #copyBytes(view, { buffer, offset, size }) {
    this.#spend((size(view) * 4) / 3);
    return tagged("$bytes", size(view) ? built.toBase64(new Bytes(buffer(view), offset(view), size(view))) : "");
  }
}

/**
 * @param {unknown} value
 * @param {Bounds} bounds
 * @returns {string | number} JSON, or one of Excess. Text may still be past the bounds: its reader checks that.
 * @throws for a cycle, and whatever the value's own code throws
 */
export function encode(value, bounds) {
  const plain = host.stringifyPlain(value, bounds.maxBytes);
  if (plain !== undefined && !(includes(plain, "$") && exec(TAG_START, plain))) return plain;

  const copier = new Copier(bounds);
  let copy;
  try {
    copy = copier.copy(value, "");
  } catch (thrown) {
    if (copier.excess) return copier.excess;
    // Near the top of the value, an overflow is the work of the script's own getter or `toJSON`.
    if (copier.depth > DEEP && host.kindOf(thrown) === "error" && isOverflow(thrown)) return Excess.depth;
    throw thrown;
  }
  try {
    return stringify(copy) ?? "null";
  } catch (thrown) {
    return isOverflow(thrown) ? Excess.depth : Excess.size;
  }
}

/** @param {any} error */
const isOverflow = (error) => error.message === "Maximum call stack size exceeded";
