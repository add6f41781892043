// https://xhr.spec.whatwg.org/#interface-formdata

import { wrongType } from "../errors.js";
import { inspect } from "../inspect.js";
import { checkArguments, defineInterface, definePairIterator, isA, toUsvString } from "../webidl.js";

/** @typedef {[name: string, value: any]} Entry whose value is a string or a File */

/**
 * @param {unknown[]} values a name, a value, and perhaps a file's name
 * @returns {Entry}
 */
function toEntry(values) {
  checkArguments(values.length, "name", "value");
  const [name, value, fileName] = /** @type {[string, any, unknown]} */ ([toUsvString(values[0]), ...values.slice(1)]);
  const isFile = isA(value, "File");
  if (!isFile && !isA(value, "Blob")) {
    if (values.length > 2) throw wrongType("value", "an instance of Blob", value);
    return [name, toUsvString(value)];
  }
  if (isFile && fileName === undefined) return [name, value];
  const options = { type: value.type, lastModified: isFile ? value.lastModified : undefined };
  return [name, new (host.loadGlobal("File"))([value], fileName === undefined ? "blob" : fileName, options)];
}

/** @type {(form: FormData) => Entry[]} */
export let entriesOf;

export class FormData {
  /** @type {Entry[]} */
  #entries = [];

  static {
    entriesOf = (form) => form.#entries;
    definePairIterator(this, "FormData", entriesOf);
  }

  /** @param {undefined} [form] there is no DOM to take one from */
  constructor(form = undefined) {
    if (form !== undefined) throw wrongType("form", "undefined", form);
  }

  /** @type {(count: number, name: unknown) => Entry[]} */
  #named(count, name) {
    checkArguments(count, "name");
    const wanted = toUsvString(name);
    return this.#entries.filter((entry) => entry[0] === wanted);
  }

  /** @type {(name: unknown, value: unknown) => void} */
  append(_name, _value) {
    this.#entries.push(toEntry([...arguments]));
  }

  /** @param {unknown} name */
  delete(name) {
    const doomed = new Set(this.#named(arguments.length, name));
    this.#entries = this.#entries.filter((entry) => !doomed.has(entry));
  }

  /** @param {unknown} name */
  get(name) {
    return this.#named(arguments.length, name)[0]?.[1] ?? null;
  }

  /** @param {unknown} name */
  getAll(name) {
    return this.#named(arguments.length, name).map(([, value]) => value);
  }

  /** @param {unknown} name */
  has(name) {
    return this.#named(arguments.length, name).length > 0;
  }

  /** @type {(name: unknown, value: unknown) => void} */
  set(_name, _value) {
    const entry = toEntry([...arguments]);
    const first = this.#entries.findIndex(([name]) => name === entry[0]);
    this.#entries = this.#entries.filter(([name]) => name !== entry[0]);
    this.#entries.splice(first < 0 ? this.#entries.length : first, 0, entry);
  }

  /** @type {(depth: number, options: object) => string} */
  [inspect.custom](_depth, options) {
    const shown = Array.from(
      Map.groupBy(this.#entries, ([name]) => name),
      ([name, entries]) => [name, entries.length > 1 ? entries.map(([, value]) => value) : entries[0][1]],
    );
    return `FormData ${inspect(Object.fromEntries(shown), options)}`;
  }
}

defineInterface(FormData, "FormData");
