// https://fetch.spec.whatwg.org/#headers-class. As on other servers, no name is forbidden.

import { wrongType } from "../errors.js";
import { inspect } from "../inspect.js";
import { checkArguments, defineInterface, definePairIterator, isObject, toByteString, toSequence } from "../webidl.js";

export const TOKEN = /^[!#$%&'*+\-.^_`|~\dA-Za-z]+$/;
const EDGE_SPACE = /^[\t\n\r ]+|(?<![\t\n\r ])[\t\n\r ]+$/g;

/** @type {(method: string, name: string) => string} */
function keyFor(method, name) {
  if (!TOKEN.test(name)) throw new TypeError(`Headers.${method}: "${name}" is an invalid header name.`);
  return name.toLowerCase();
}

/** @type {(method: string, value: string) => string} */
function normalized(method, value) {
  const trimmed = value.replace(EDGE_SPACE, "");
  if (/[\0\n\r]/.test(trimmed)) throw new TypeError(`Headers.${method}: "${trimmed}" is an invalid header value.`);
  return trimmed;
}

/**
 * @param {any} init pairs, or an object
 * @returns {string[][]}
 */
function toPairs(init) {
  if (!isObject(init)) throw wrongType("init", "of type object", init);
  const source = /** @type {any} */ (init);
  const iterate = source[Symbol.iterator];
  if (iterate !== undefined && iterate !== null) {
    return toSequence("init", source, (pair) => toSequence("header", pair, toByteString), iterate);
  }
  const pairs = [];
  for (const key of Reflect.ownKeys(source)) {
    if (Reflect.getOwnPropertyDescriptor(source, key)?.enumerable)
      pairs.push([toByteString(key), toByteString(source[key])]);
  }
  return pairs;
}

/** @type {(headers: Headers) => Headers} makes it refuse every change */
export let freeze;
/** @type {(headers: Headers) => Headers} */
export let copyOf;
/** @type {(headers: Headers) => [string, string][]} with each name as the script spelled it */
export let fieldsOf;
/** @type {(fields: [string, string][]) => Headers} */
export let frozenFrom;

export class Headers {
  /** @type {Map<string, { name: string, values: string[] }>} by the name in lower case */
  #fields = new Map();
  /** @type {[string, string][] | undefined} */
  #sorted;
  #isFrozen = false;

  static {
    freeze = (headers) => ((headers.#isFrozen = true), headers);
    copyOf = (headers) => {
      const copy = new Headers();
      for (const { name, values } of headers.#fields.values()) for (const value of values) copy.#append(name, value);
      copy.#isFrozen = headers.#isFrozen;
      return copy;
    };
    fieldsOf = (headers) => Array.from(headers.#fields, ([key, { name }]) => [name, `${headers.#combined(key)}`]);
    frozenFrom = (fields) => {
      const headers = new Headers();
      for (const [name, value] of fields) headers.#append(name, value);
      return freeze(headers);
    };
    definePairIterator(this, "Headers", (/** @type {Headers} */ headers) => (headers.#sorted ??= headers.#sort()));
  }

  /** @param {unknown} [init] */
  constructor(init = undefined) {
    for (const pair of init === undefined ? [] : toPairs(init)) {
      if (pair.length !== 2) {
        throw new TypeError(`Headers constructor: expected name/value pair to be length 2, found ${pair.length}.`);
      }
      this.#append(pair[0], pair[1]);
    }
  }

  /** @returns {[string, string][]} */
  #sort() {
    return [...this.#fields.keys()].sort().flatMap((key) => {
      const values = key === "set-cookie" ? this.#valuesOf(key) : [/** @type {string} */ (this.#combined(key))];
      return values.map((value) => /** @type {[string, string]} */ ([key, value]));
    });
  }

  /** @param {string} key */
  #valuesOf(key) {
    return this.#fields.get(key)?.values ?? [];
  }

  /** @param {string} key */
  #combined(key) {
    return this.#fields.get(key)?.values.join(key === "cookie" ? "; " : ", ") ?? null;
  }

  #beginChange() {
    if (this.#isFrozen) throw new TypeError("immutable");
    this.#sorted = undefined;
  }

  /** @type {(name: string, value: string) => void} */
  #append(name, value) {
    const [key, text] = [keyFor("append", name), normalized("append", value)];
    this.#beginChange();
    if (this.#fields.has(key)) this.#valuesOf(key).push(text);
    else this.#fields.set(key, { name, values: [text] });
  }

  /** @type {(name: unknown, value: unknown) => void} */
  append(name, value) {
    checkArguments(arguments.length, "name", "value");
    this.#append(toByteString(name), toByteString(value));
  }

  /** @param {unknown} name */
  delete(name) {
    checkArguments(arguments.length, "name");
    const key = keyFor("delete", toByteString(name));
    this.#beginChange();
    this.#fields.delete(key);
  }

  /** @param {unknown} name */
  get(name) {
    checkArguments(arguments.length, "name");
    return this.#combined(keyFor("get", toByteString(name)));
  }

  /** @param {unknown} name */
  has(name) {
    checkArguments(arguments.length, "name");
    return this.#fields.has(keyFor("has", toByteString(name)));
  }

  /** @type {(name: unknown, value: unknown) => void} */
  set(name, value) {
    checkArguments(arguments.length, "name", "value");
    const [spelling, raw] = [toByteString(name), toByteString(value)];
    const [key, text] = [keyFor("set", spelling), normalized("set", raw)];
    this.#beginChange();
    this.#fields.set(key, { name: spelling, values: [text] });
  }

  getSetCookie() {
    return [...this.#valuesOf("set-cookie")];
  }

  /** @type {(depth: number, options: object) => string} */
  [inspect.custom](_depth, options) {
    const shown = Array.from(this.#fields, ([key, { name }]) => [name, this.#combined(key)]);
    return `Headers ${inspect(Object.fromEntries(shown), options)}`;
  }
}

defineInterface(Headers, "Headers");
