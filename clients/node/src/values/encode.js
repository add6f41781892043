"use strict";

// From values to the daemon's JSON. A value is copied into plain data, which V8 then writes, so that what was checked
// is what is sent, and each getter and each `toJSON` runs once.

const { types } = require("../builtins.js").util();
const { messageOf, userError } = require("../failures.js");

/** The most that an operator can allow. The daemon applies its own `input.max_depth`. */
const MAX_DEPTH = 2000;
const STEPS_SHOWN = 16;
const TAGS = new Set(["$bytes", "$bigint", "$literal"]);
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

/** @param {string | number} key */
function pathStep(key) {
  if (typeof key === "number") return `[${key}]`;
  return key.length <= 100 && IDENTIFIER.test(key) ? `.${key}` : `[${JSON.stringify(key.slice(0, 100))}]`;
}

/**
 * @param {string} root
 * @param {(string | number)[]} keys
 */
const pathOf = (root, keys) =>
  root + keys.slice(0, STEPS_SHOWN).map(pathStep).join("") + (keys.length > STEPS_SHOWN ? "…" : "");

/**
 * @param {any} value
 * @returns {unknown} what stands for an object in JSON, which may be the object itself
 */
function simplify(value) {
  if (types.isAnyArrayBuffer(value)) return new Uint8Array(value);
  if (types.isDataView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  if (types.isTypedArray(value)) return value;
  if (types.isSet(value)) return [...value];
  if (types.isBoxedPrimitive(value)) return value.valueOf();
  if (types.isNativeError(value) || value instanceof Error) return { name: value.name, message: value.message };
  if (types.isMap(value)) {
    const pairs = [...value];
    return pairs.every(([key]) => typeof key === "string") ? Object.fromEntries(pairs) : pairs;
  }
  // A promise, a RegExp, a Response and their like keep their content out of sight, and would arrive as {}.
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (kind === "Promise") throw new Error("it is a promise; is an await missing?");
  if (kind !== "Object" && kind !== "Array" && Object.keys(value).length === 0) {
    throw new Error(`JSON has no form for an object of type ${kind}`);
  }
  return value;
}

/** Writes the values of one message, which share its room. */
class Encoder {
  #maxBytes;
  #room;
  #root = "";
  /** @type {(string | number)[]} the way to the value in hand */
  #keys = [];
  /** @type {object[]} the objects on that way */
  #ancestors = [];

  /** @param {number} maxBytes */
  constructor(maxBytes) {
    this.#room = this.#maxBytes = maxBytes;
  }

  /**
   * @param {unknown} value
   * @param {string} root what a message calls the value
   * @returns {string}
   * @throws INVALID_DATA, which spends this encoder
   */
  encode(value, root) {
    this.#root = root;
    try {
      return JSON.stringify(this.#copy(value)) ?? "null";
    } catch (thrown) {
      const reason = messageOf(thrown).replace(/(?<![.?!])$/, ".");
      throw userError("INVALID_DATA", `${pathOf(root, this.#keys)} cannot be sent: ${reason}`);
    }
  }

  /**
   * Counts no more than the text will take, and stops a value far past the limit before it is all copied.
   * @param {number} bytes
   */
  #spend(bytes) {
    if ((this.#room -= bytes) >= 0) return;
    throw new Error(`with it the request is larger than maxRequestBytes, which is ${this.#maxBytes}`);
  }

  /** @param {string} text */
  #copyString(text) {
    this.#spend(text.length);
    return text;
  }

  /** @param {unknown} value */
  #copyScalar(value) {
    switch (typeof value) {
      case "string":
        return this.#copyString(value);
      case "number":
        if (!Number.isFinite(value)) throw new Error(`JSON has no form for ${value}`);
        return value;
      case "bigint":
        return { $bigint: this.#copyString(String(value)) };
      case "function":
        throw new Error("it is a function; pass functions as tools");
      case "symbol":
        throw new Error("it is a symbol");
      default:
        return value;
    }
  }

  /**
   * @param {any} original
   * @returns {unknown}
   */
  #copy(original) {
    const value = typeof original === "object" && original !== null ? this.#plain(original) : original;
    if (typeof value !== "object" || value === null) return this.#copyScalar(value);
    if (ArrayBuffer.isView(value) && types.isUint8Array(value)) return this.#copyBytes(value);

    const first = this.#ancestors.indexOf(original);
    if (first >= 0) throw new Error(`it refers back to ${pathOf(this.#root, this.#keys.slice(0, first))}`);
    if (this.#ancestors.push(original) > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} levels deep`);
    const copy =
      Array.isArray(value) || ArrayBuffer.isView(value) ? this.#copyElements(value) : this.#copyMembers(value);
    this.#ancestors.pop();
    return copy;
  }

  /**
   * @param {any} value
   * @returns {any}
   */
  #plain(value) {
    // A Buffer's own `toJSON` would list its bytes.
    if (typeof value.toJSON === "function" && !types.isUint8Array(value)) {
      if (types.isDate(value) && Number.isNaN(value.getTime())) throw new Error("it is an invalid Date");
      value = value.toJSON(String(this.#keys.at(-1) ?? ""));
      if (typeof value !== "object" || value === null) return value;
    }
    return Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype ? value : simplify(value);
  }

  /** @param {Uint8Array} bytes */
  #copyBytes({ buffer, byteOffset, byteLength }) {
    this.#spend((byteLength * 4) / 3);
    return { $bytes: Buffer.from(buffer, byteOffset, byteLength).toString("base64") };
  }

  /** @param {any} elements an array, or a typed one */
  #copyElements(elements) {
    const { length } = elements;
    this.#spend(2 * length + 1);
    const copy = new Array(length);
    for (let index = 0; index < length; index++) {
      this.#keys.push(index);
      copy[index] = this.#copy(elements[index]);
      this.#keys.pop();
    }
    return copy;
  }

  /** @param {Record<string, unknown>} object */
  #copyMembers(object) {
    /** @type {Record<string, unknown>} */
    const copy = {};
    let count = 0;
    let lastKey = "";
    for (const key of Object.keys(object)) {
      this.#keys.push(key);
      const value = this.#copy(object[key]);
      if (value !== undefined) {
        this.#spend(key.length + 4);
        if (key === "__proto__") Object.defineProperty(copy, key, { value, enumerable: true });
        else copy[key] = value;
        lastKey = key;
        count++;
      }
      this.#keys.pop();
    }
    return count === 1 && TAGS.has(lastKey) ? { $literal: copy } : copy;
  }
}

module.exports = { Encoder, pathOf };
