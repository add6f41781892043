// Errors with the `code` that Node gives them, since scripts test for it.

import { inspect } from "./inspect.js";

const { assign } = Object;

/**
 * @param {ErrorConstructor} Type
 * @param {string} code
 * @param {string} message
 */
export const codedError = (Type, code, message) => assign(new Type(message), { code });

/** @param {any} value */
function described(value) {
  if (value === null || value === undefined) return `${value}`;
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object") return `an instance of ${host.constructorName(value)}`;
  const isLong = typeof value === "string" && value.length > 28;
  return `type ${typeof value} (${inspect(isLong ? `${value.slice(0, 25)}...` : value)})`;
}

/**
 * @param {string} name
 * @param {string} expected such as "of type string"
 * @param {unknown} value
 */
export const wrongType = (name, expected, value) =>
  codedError(
    TypeError,
    "ERR_INVALID_ARG_TYPE",
    `The "${name}" argument must be ${expected}. Received ${described(value)}`,
  );

/**
 * @param {string} name
 * @param {string} range such as ">= 0"
 * @param {unknown} value
 */
export const outOfRange = (name, range, value) =>
  codedError(
    RangeError,
    "ERR_OUT_OF_RANGE",
    `The value of "${name}" is out of range. It must be ${range}. Received ${inspect(value)}`,
  );

/** @param {string} name */
export const missingArgument = (name) =>
  codedError(TypeError, "ERR_MISSING_ARGS", `The "${name}" argument must be specified`);

/**
 * @param {string} input
 * @param {string} [base]
 */
export const invalidUrl = (input, base) =>
  assign(codedError(TypeError, "ERR_INVALID_URL", "Invalid URL"), { input }, base !== undefined && { base });

/**
 * @param {string} name
 * @param {unknown} value
 * @param {"function" | "number" | "string"} type
 */
export function checkType(name, value, type) {
  if (typeof value !== type) throw wrongType(name, `of type ${type}`, value);
}

/**
 * @param {string} name
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function checkInteger(name, value, least, most) {
  checkType(name, value, "number");
  if (value % 1 !== 0) throw outOfRange(name, "an integer", value);
  if (value < least || value > most) throw outOfRange(name, `>= ${least} && <= ${most}`, value);
}

/**
 * @param {string} message
 * @param {string} name
 * @returns {Error}
 */
export const domError = (message, name) => new (host.load("domException").DOMException)(message, name);
