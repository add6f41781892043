// From the JSON of `data`, `globals` and tools' answers to the values that a script sees.

import { BigInt, exec, fromBase64, isArray, keys, parse, TypeError } from "./intrinsics.js";
import { warn } from "./log.js";
import { isTag, pathStep } from "./paths.js";

/** The bits of JsonFacts. */
const Fact = { mayHaveTags: 1, hasLongInteger: 2 };

const INTEGER = /^-?\d+$/;

/** @param {unknown} value */
const isContainer = (value) => typeof value === "object" && value !== null;

/**
 * @param {string} tag
 * @param {unknown} content
 */
function decodeTag(tag, content) {
  if (tag === "$literal") return isContainer(content) ? decodeMembers(content) : content;
  try {
    if (typeof content === "string" && tag === "$bytes") return fromBase64(content);
    if (typeof content === "string" && exec(INTEGER, content)) return BigInt(content);
  } catch (thrown) {
    if (host.wasRefusedMemory()) throw thrown;
  }
  throw (malformed = { path: "", tag });
}

/** @type {{ path: string, tag: string } | undefined} what was last thrown; it gathers its path on the way out */
let malformed;

/** @param {any} container which is changed in place */
function decodeMembers(container) {
  const names = isArray(container) ? undefined : keys(container);
  const { length } = names ?? container;
  for (let index = 0; index < length; index++) {
    const key = names ? names[index] : index;
    if (!isContainer(container[key])) continue;
    try {
      container[key] = decodeContainer(container[key]);
    } catch (thrown) {
      if (malformed && thrown === malformed) malformed.path = pathStep(key) + malformed.path;
      throw thrown;
    }
  }
  return container;
}

/**
 * @param {any} container
 * @returns {unknown}
 */
function decodeContainer(container) {
  const names = isArray(container) ? undefined : keys(container);
  return names?.length === 1 && isTag(names[0]) ? decodeTag(names[0], container[names[0]]) : decodeMembers(container);
}

/**
 * @param {string} json
 * @param {JsonFacts} facts
 * @param {string} root what messages call the value
 * @returns {any}
 * @throws {TypeError} for a malformed tag
 */
export function decode(json, facts, root) {
  const value = parse(json);
  const warning = facts & Fact.hasLongInteger && host.code.longIntegerWarning(json, root);
  if (warning) warn(warning);
  if (!(facts & Fact.mayHaveTags)) return value;
  try {
    return isContainer(value) ? decodeContainer(value) : value;
  } catch (thrown) {
    if (!malformed || thrown !== malformed) throw thrown;
    const expected = malformed.tag === "$bytes" ? "base64" : "decimal digits";
    throw new TypeError(
      `${root}${malformed.path} is a ${malformed.tag} tag, which must hold a string of ${expected}. If it is an ordinary object, wrap it in {"$literal": ...}.`,
    );
  }
}
