"use strict";

// Checks a value against a JSON Schema of draft 7 or 2020-12. The value is a script's, so the work must stay
// proportional to its size, however it is nested.

/** @typedef {{ path: (string | number)[], message: string }} Issue */

const { isPlainObject } = require("../values/plain.js");

const MAX_ISSUES = 10;

/** @type {Record<string, string | undefined>} */
const NOUNS = {
  string: "a string",
  number: "a number",
  integer: "an integer",
  boolean: "a boolean",
  object: "an object",
  array: "an array",
};

/** @param {string} type */
const nounOf = (type) => NOUNS[type] ?? type;

/** @param {unknown} value */
function typeOf(value) {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  if (value instanceof Uint8Array) return "bytes";
  return typeof value === "bigint" || Number.isInteger(value) ? "integer" : typeof value;
}

/**
 * @param {any} schema
 * @returns {string[] | undefined}
 */
const typesOf = ({ type, nullable }) => type && [type, nullable === true ? "null" : []].flat();

/**
 * @param {any} schema
 * @param {string} type
 */
function allowsType(schema, type) {
  const types = typesOf(schema);
  return !types || types.includes(type) || (type === "integer" && types.includes("number"));
}

/**
 * The same text for values that JSON Schema takes to be equal.
 * @param {any} value
 * @returns {string}
 */
function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (value instanceof Uint8Array) return `<${Buffer.from(value).toString("base64")}>`;
  if (!isPlainObject(value)) return typeof value === "string" ? JSON.stringify(value) : String(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

/**
 * @param {unknown} value
 * @param {unknown[]} choices
 */
const isOneOf = (value, choices) =>
  choices.some((choice) =>
    typeof choice === "object" && choice !== null ? canonical(choice) === canonical(value) : choice === value,
  );

/**
 * Many schemas have escapes, such as `\-`, that the flag `u` refuses.
 * @param {string} pattern
 */
function compile(pattern) {
  try {
    return new RegExp(pattern, "u");
  } catch {
    return new RegExp(pattern);
  }
}

/**
 * @param {number | bigint} value
 * @param {number} step
 */
function isMultiple(value, step) {
  if (Number.isInteger(step) && typeOf(value) === "integer") return BigInt(value) % BigInt(step) === 0n;
  // 19.99 / 0.01 is not quite 1999.
  const quotient = Number(value) / step;
  return Math.abs(quotient - Math.round(quotient)) <= Math.abs(quotient) * 4 * Number.EPSILON;
}

/**
 * @param {string} message
 * @param {Issue["path"]} path
 * @returns {Issue}
 */
const issue = (message, ...path) => ({ path, message });

/**
 * @param {string | number} key
 * @param {Issue[]} issues
 */
const under = (key, issues) => issues.map(({ path, message }) => issue(message, key, ...path));

/**
 * @param {number} count
 * @param {number | undefined} least
 * @param {number | undefined} most
 * @param {string} unit
 */
function* checkCount(count, least = 0, most = Infinity, unit) {
  if (count < least) yield issue(`expected at least ${least} ${unit}, not ${count}`);
  if (count > most) yield issue(`expected at most ${most} ${unit}, not ${count}`);
}

/**
 * @param {any} schema
 * @param {number | bigint} value
 */
function* checkNumber({ minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf }, value) {
  // In OpenAPI 3.0 the exclusive bounds are flags on the other two.
  const above = exclusiveMinimum === true ? minimum : exclusiveMinimum;
  const below = exclusiveMaximum === true ? maximum : exclusiveMaximum;
  if (typeof above === "number" && value <= above) yield issue(`expected more than ${above}`);
  else if (typeof minimum === "number" && value < minimum) yield issue(`expected at least ${minimum}`);
  if (typeof below === "number" && value >= below) yield issue(`expected less than ${below}`);
  else if (typeof maximum === "number" && value > maximum) yield issue(`expected at most ${maximum}`);
  if (multipleOf > 0 && !isMultiple(value, multipleOf)) yield issue(`expected a multiple of ${multipleOf}`);
}

/**
 * @param {any} schema
 * @param {string} value
 */
function* checkString({ minLength, maxLength, pattern }, value) {
  if (minLength !== undefined || maxLength !== undefined) {
    const codePoints = value.replace(/[\u{10000}-\u{10ffff}]/gu, "_").length;
    yield* checkCount(codePoints, minLength, maxLength, "characters");
    if (codePoints > maxLength) return;
  }
  if (pattern !== undefined && !compile(pattern).test(value)) yield issue(`expected a match for /${pattern}/`);
}

/** One check of one value, which remembers what each `$ref` found. */
class Checker {
  #root;
  /** @type {Map<string, Map<unknown, Issue[]>>} without it, a recursive union takes time exponential in the depth */
  #known = new Map();

  /** @param {unknown} root */
  constructor(root) {
    this.#root = root;
  }

  /**
   * @param {any} schema
   * @param {unknown} value
   * @returns {Issue[]} the first few
   */
  check(schema, value) {
    if (schema === false) return [issue("not allowed")];
    if (!isPlainObject(schema)) return [];
    const issues = [];
    for (const found of this.#find(schema, value)) if (issues.push(found) === MAX_ISSUES) break;
    return issues;
  }

  /**
   * @param {unknown} schema
   * @param {unknown} value
   */
  #fits(schema, value) {
    return this.check(schema, value).length === 0;
  }

  /**
   * @param {any} schema
   * @param {any} value
   * @returns {Generator<Issue>}
   */
  *#find(schema, value) {
    const type = typeOf(value);
    if (!allowsType(schema, type)) {
      return yield issue(`expected ${typesOf(schema)?.map(nounOf).join(" or ")}, not ${nounOf(type)}`);
    }
    for (const choices of [schema.enum, schema.const === undefined ? undefined : [schema.const]]) {
      if (choices && !isOneOf(value, choices)) yield issue(`expected ${choices.map(canonical).join(" or ")}`);
    }
    if (type === "number" || type === "integer") yield* checkNumber(schema, value);
    else if (type === "string") yield* checkString(schema, value);
    else if (type === "array") yield* this.#checkArray(schema, value);
    else if (type === "object") yield* this.#checkObject(schema, value);

    if (schema.$ref !== undefined) yield* this.#checkReference(schema.$ref, value);
    for (const part of schema.allOf ?? []) yield* this.check(part, value);
    if (schema.anyOf) yield* this.#checkUnion(schema.anyOf, value, Infinity);
    if (schema.oneOf) yield* this.#checkUnion(schema.oneOf, value, 1);
    if (schema.not !== undefined && this.#fits(schema.not, value)) yield issue("not allowed");
    if (schema.if !== undefined) yield* this.check(this.#fits(schema.if, value) ? schema.then : schema.else, value);
  }

  /**
   * @param {any} schema
   * @param {unknown[]} value
   */
  *#checkArray(schema, value) {
    yield* checkCount(value.length, schema.minItems, schema.maxItems, "items");
    const [first = [], rest] = Array.isArray(schema.items)
      ? [schema.items, schema.additionalItems]
      : [schema.prefixItems, schema.items];
    for (const [index, item] of value.entries()) yield* under(index, this.check(first[index] ?? rest, item));
    if (schema.uniqueItems && new Set(value.map(canonical)).size < value.length) yield issue("expected no duplicates");
    if (schema.contains !== undefined) {
      const count = value.filter((item) => this.#fits(schema.contains, item)).length;
      yield* checkCount(count, schema.minContains ?? 1, schema.maxContains, "items of the required kind");
    }
  }

  /**
   * @param {any} schema
   * @param {Record<string, unknown>} value
   */
  *#checkObject(schema, value) {
    const { properties = {}, patternProperties = {}, additionalProperties, propertyNames } = schema;
    const keys = Object.keys(value);
    yield* checkCount(keys.length, schema.minProperties, schema.maxProperties, "fields");
    for (const key of Array.isArray(schema.required) ? schema.required : []) {
      if (!Object.hasOwn(value, key)) yield issue("required", key);
    }
    for (const rules of [schema.dependencies, schema.dependentRequired, schema.dependentSchemas]) {
      for (const [key, rule] of Object.entries(rules ?? {})) {
        if (Object.hasOwn(value, key)) yield* this.check(Array.isArray(rule) ? { required: rule } : rule, value);
      }
    }
    const patterns = Object.entries(patternProperties).map(([pattern, rule]) => [compile(pattern), rule]);
    for (const key of keys) {
      if (!this.#fits(propertyNames, key)) yield issue("not allowed as a name", key);
      const rules = patterns.filter(([pattern]) => pattern.test(key)).map(([, rule]) => rule);
      if (Object.hasOwn(properties, key)) rules.push(properties[key]);
      if (rules.length === 0 && additionalProperties === false) {
        yield issue(`unknown field (the fields are: ${Object.keys(properties).join(", ") || "none"})`, key);
      } else {
        for (const rule of rules.length ? rules : [additionalProperties])
          yield* under(key, this.check(rule, value[key]));
      }
    }
  }

  /**
   * @param {any[]} alternatives
   * @param {unknown} value
   * @param {number} most how many may fit
   * @returns {Issue[]}
   */
  #checkUnion(alternatives, value, most) {
    const results = alternatives.map((alternative) => this.check(alternative, value));
    const fitting = results.filter((issues) => issues.length === 0).length;
    if (fitting > 0) return fitting > most ? [issue("fits more than one of the alternatives")] : [];
    // An alternative that fails only inside the value is the one that was meant, and names the field.
    const inside = results.filter((issues) => issues.every(({ path }) => path.length > 0));
    if (inside.length > 0) return inside.reduce((best, other) => (other.length < best.length ? other : best));
    const reasons = new Set(results.map((issues) => issues.find(({ path }) => path.length === 0)?.message));
    return [issue([...reasons].join(", or else ") || "not allowed")];
  }

  /**
   * @param {string} reference
   * @param {unknown} value
   */
  #checkReference(reference, value) {
    const known = this.#known.get(reference) ?? new Map();
    this.#known.set(reference, known);
    if (known.has(value)) return known.get(value);
    const issues = this.check(this.#resolve(reference), value);
    if (typeof value === "object") known.set(value, issues);
    return issues;
  }

  /** @param {string} reference */
  #resolve(reference) {
    const [start, ...steps] = decodeURIComponent(reference).split("/");
    /** @type {any} */
    let target = start === "#" ? this.#root : undefined;
    for (const step of steps) target = target?.[step.replaceAll("~1", "/").replaceAll("~0", "~")];
    if (target !== undefined) return target;
    throw new Error(`The tool's schema is at fault, not the call: its $ref "${reference}" names no part of it.`);
  }
}

/**
 * @param {unknown} schema
 * @param {unknown} value
 */
const findIssues = (schema, value) => new Checker(schema).check(schema, value);

exports.findIssues = findIssues;
