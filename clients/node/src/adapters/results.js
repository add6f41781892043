"use strict";

/** @import { ErrorDetails } from "../index.js" */

const { isPlainObject } = require("../values/plain.js");

const LONGEST_QUOTE = 200;

/**
 * Frameworks pass a result to `JSON.stringify`, which throws at a BigInt and lists a Buffer's bytes.
 * @param {unknown} value
 * @returns {unknown}
 */
function jsonSafe(value) {
  if (typeof value === "bigint") return String(value);
  if (Buffer.isBuffer(value)) return { $bytes: value.toString("base64") };
  if (Array.isArray(value)) return value.map(jsonSafe);
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, jsonSafe(member)]));
}

/**
 * The error as one string, without its name. The line is quoted too, since a framework may have trimmed or wrapped the
 * code that its model wrote.
 * @param {ErrorDetails} error
 * @param {string} setup the lines that were put before the code
 */
function explain({ message, line, sourceLine, hint, isSystemError }, setup) {
  // The hint of a system error is for the operator.
  if (isSystemError) return `The sandbox failed, through no fault of the code: ${message}`;
  const own = (line ?? 0) - (setup.split("\n").length - 1);
  const place = own > 0 ? ` (line ${own}${sourceLine ? `: ${sourceLine.trim().slice(0, LONGEST_QUOTE)}` : ""})` : "";
  return `${message}${place}${hint ? ` ${hint}` : ""}`;
}

module.exports = { explain, jsonSafe };
