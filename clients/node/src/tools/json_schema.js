"use strict";

// Checks a value against a JSON Schema of draft 7 or 2020-12. A script chooses the value, so no way of nesting it
// may make the work explode.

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
const typesOf = ({ type, nullable }) =>
  type && [...(Array.isArray(type) ? type : [type]), ...(nullable === true ? ["null"] : [])];

/**
 * @param {any} schema
 * @param {string} type
 */
function allowsType(schema, type) {
  if (schema.type === type) return true;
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
 * @param {Issue[]} issues
 * @param {unknown[]} choices
 * @param {unknown} value
 */
function checkChoice(issues, choices, value) {
  const isEqual = (/** @type {unknown} */ choice) =>
    typeof choice === "object" && choice !== null ? canonical(choice) === canonical(value) : choice === value;
  if (!choices.some(isEqual)) issues.push(issue(`expected ${choices.map(canonical).join(" or ")}`));
}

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
 * @param {Issue[]} issues
 * @param {number} count
 * @param {number | undefined} least
 * @param {number | undefined} most
 * @param {string} unit
 */
function checkCount(issues, count, least = 0, most = Infinity, unit) {
  if (count < least) issues.push(issue(`expected at least ${least} ${unit}, not ${count}`));
  if (count > most) issues.push(issue(`expected at most ${most} ${unit}, not ${count}`));
}

/**
 * @param {Issue[]} issues
 * @param {any} schema
 * @param {number | bigint} value
 */
function checkNumber(issues, { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf }, value) {
  // In OpenAPI 3.0 the exclusive bounds are flags on the other two.
  const above = exclusiveMinimum === true ? minimum : exclusiveMinimum;
  const below = exclusiveMaximum === true ? maximum : exclusiveMaximum;
  if (typeof above === "number" && value <= above) issues.push(issue(`expected more than ${above}`));
  else if (typeof minimum === "number" && value < minimum) issues.push(issue(`expected at least ${minimum}`));
  if (typeof below === "number" && value >= below) issues.push(issue(`expected less than ${below}`));
  else if (typeof maximum === "number" && value > maximum) issues.push(issue(`expected at most ${maximum}`));
  if (multipleOf > 0 && !isMultiple(value, multipleOf)) issues.push(issue(`expected a multiple of ${multipleOf}`));
}

/**
 * @param {Issue[][]} results of the alternatives, none of which fits
 * @returns {Issue[]}
 */
function explainUnion(results) {
  // An alternative that fails only inside the value is the one that was meant, and names the field.
  const inside = results.filter((issues) => issues.every(({ path }) => path.length > 0));
  if (inside.length > 0) return inside.reduce((best, other) => (other.length < best.length ? other : best));
  const reasons = new Set(results.map((issues) => issues.find(({ path }) => path.length === 0)?.message));
  return [issue([...reasons].join(", or else ") || "not allowed")];
}

/**
 * @param {any} root
 * @param {string} reference
 */
function resolve(root, reference) {
  const [start, ...steps] = decodeURIComponent(reference).split("/");
  let target = start === "#" ? root : undefined;
  for (const step of steps) target = target?.[step.replaceAll("~1", "/").replaceAll("~0", "~")];
  if (target !== undefined) return target;
  throw new Error(`The tool's schema is at fault, not the call: its $ref "${reference}" names no part of it.`);
}

/** One check of one value. Each private method adds what it finds to `issues`. */
class Checker {
  #root;
  /** @type {Map<string, Map<unknown, Issue[]>>} without it, a recursive union takes time exponential in the depth */
  #foundByReference = new Map();
  /** @type {Map<string, RegExp>} */
  #patterns = new Map();

  /** @param {unknown} root */
  constructor(root) {
    this.#root = root;
  }

  /**
   * @param {any} schema
   * @param {any} value
   * @returns {Issue[]} the first few
   */
  check(schema, value) {
    if (schema === false) return [issue("not allowed")];
    if (typeof schema !== "object" || schema === null) return [];
    const type = typeOf(value);
    if (!allowsType(schema, type)) {
      return [issue(`expected ${typesOf(schema)?.map(nounOf).join(" or ")}, not ${nounOf(type)}`)];
    }
    /** @type {Issue[]} */
    const issues = [];
    if (schema.enum) checkChoice(issues, schema.enum, value);
    if (schema.const !== undefined) checkChoice(issues, [schema.const], value);
    if (type === "number" || type === "integer") checkNumber(issues, schema, value);
    else if (type === "string") this.#checkString(issues, schema, value);
    else if (type === "array") this.#checkArray(issues, schema, value);
    else if (type === "object") this.#checkObject(issues, schema, value);

    if (schema.$ref !== undefined) this.#checkReference(issues, schema.$ref, value);
    if (schema.allOf) for (const part of schema.allOf) issues.push(...this.check(part, value));
    if (schema.anyOf) this.#checkUnion(issues, schema.anyOf, value, Infinity);
    if (schema.oneOf) this.#checkUnion(issues, schema.oneOf, value, 1);
    if (schema.not !== undefined && this.fits(schema.not, value)) issues.push(issue("not allowed"));
    if (schema.if !== undefined) {
      issues.push(...this.check(this.fits(schema.if, value) ? schema.then : schema.else, value));
    }
    return issues.length > MAX_ISSUES ? issues.slice(0, MAX_ISSUES) : issues;
  }

  /**
   * @param {unknown} schema
   * @param {unknown} value
   */
  fits(schema, value) {
    return this.check(schema, value).length === 0;
  }

  /**
   * @param {string} pattern
   * @param {string} text
   */
  matches(pattern, text) {
    const compiled = this.#patterns.get(pattern) ?? compile(pattern);
    this.#patterns.set(pattern, compiled);
    return compiled.test(text);
  }

  /**
   * @param {Issue[]} issues
   * @param {unknown} schema
   * @param {any} container
   * @param {string | number} key
   */
  #checkMember(issues, schema, container, key) {
    for (const { path, message } of this.check(schema, container[key])) issues.push(issue(message, key, ...path));
  }

  /**
   * @param {Issue[]} issues
   * @param {any} schema
   * @param {string} value
   */
  #checkString(issues, { minLength, maxLength, pattern }, value) {
    if (minLength !== undefined || maxLength !== undefined) {
      const codePoints = value.replace(/[\u{10000}-\u{10ffff}]/gu, "_").length;
      checkCount(issues, codePoints, minLength, maxLength, "characters");
      if (codePoints > maxLength) return;
    }
    if (pattern !== undefined && !this.matches(pattern, value)) issues.push(issue(`expected a match for /${pattern}/`));
  }

  /**
   * @param {Issue[]} issues
   * @param {any} schema
   * @param {unknown[]} value
   */
  #checkArray(issues, schema, value) {
    checkCount(issues, value.length, schema.minItems, schema.maxItems, "items");
    const [first = [], rest] = Array.isArray(schema.items)
      ? [schema.items, schema.additionalItems]
      : [schema.prefixItems, schema.items];
    for (let index = 0; index < value.length && issues.length < MAX_ISSUES; index++) {
      this.#checkMember(issues, first[index] ?? rest, value, index);
    }
    if (schema.uniqueItems && new Set(value.map(canonical)).size < value.length) {
      issues.push(issue("expected no duplicates"));
    }
    if (schema.contains !== undefined) {
      const count = value.filter((item) => this.fits(schema.contains, item)).length;
      checkCount(issues, count, schema.minContains ?? 1, schema.maxContains, "items of the required kind");
    }
  }

  /**
   * @param {Issue[]} issues
   * @param {any} schema
   * @param {Record<string, unknown>} value
   */
  #checkObject(issues, schema, value) {
    const keys = Object.keys(value);
    checkCount(issues, keys.length, schema.minProperties, schema.maxProperties, "fields");
    for (const key of Array.isArray(schema.required) ? schema.required : []) {
      if (!Object.hasOwn(value, key)) issues.push(issue("required", key));
    }
    for (const rules of [schema.dependencies, schema.dependentRequired, schema.dependentSchemas]) {
      for (const key in rules) {
        const rule = Array.isArray(rules[key]) ? { required: rules[key] } : rules[key];
        if (Object.hasOwn(value, key)) issues.push(...this.check(rule, value));
      }
    }
    for (const key of keys) if (issues.length < MAX_ISSUES) this.#checkField(issues, schema, value, key);
  }

  /**
   * @param {Issue[]} issues
   * @param {any} schema of the object
   * @param {Record<string, unknown>} object
   * @param {string} key
   */
  #checkField(issues, { properties = {}, patternProperties, additionalProperties, propertyNames }, object, key) {
    if (!this.fits(propertyNames, key)) issues.push(issue("not allowed as a name", key));
    const rules = Object.hasOwn(properties, key) ? [properties[key]] : [];
    for (const pattern in patternProperties) if (this.matches(pattern, key)) rules.push(patternProperties[pattern]);
    for (const rule of rules) this.#checkMember(issues, rule, object, key);
    if (rules.length > 0) return;
    if (additionalProperties !== false) return this.#checkMember(issues, additionalProperties, object, key);
    issues.push(issue(`unknown field (the fields are: ${Object.keys(properties).join(", ") || "none"})`, key));
  }

  /**
   * @param {Issue[]} issues
   * @param {any[]} alternatives
   * @param {unknown} value
   * @param {number} most how many may fit
   */
  #checkUnion(issues, alternatives, value, most) {
    const results = alternatives.map((alternative) => this.check(alternative, value));
    const fitting = results.filter((found) => found.length === 0).length;
    if (fitting > most) issues.push(issue("fits more than one of the alternatives"));
    if (fitting === 0) issues.push(...explainUnion(results));
  }

  /**
   * @param {Issue[]} issues
   * @param {string} reference
   * @param {unknown} value
   */
  #checkReference(issues, reference, value) {
    const known = this.#foundByReference.get(reference) ?? new Map();
    this.#foundByReference.set(reference, known);
    const found = known.get(value) ?? this.check(resolve(this.#root, reference), value);
    if (typeof value === "object") known.set(value, found);
    issues.push(...found);
  }
}

/**
 * @param {unknown} schema
 * @param {unknown} value
 */
function findIssues(schema, value) {
  try {
    return new Checker(schema).check(schema, value);
  } catch (thrown) {
    if (thrown instanceof RangeError) return [issue("nested too deeply to be checked")];
    throw thrown;
  }
}

exports.findIssues = findIssues;
