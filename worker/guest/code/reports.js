// Tells where something happened, in the code as sent.

import { HELPER } from "./mapped_text.js";

/**
 * @typedef {{ code: string, source: import("./mapped_text.js").MappedText }} Script
 * @typedef {{ line: number, column: number, sourceLine: string }} Place
 * @typedef {{ name?: string, message?: string, stack?: string, hint?: string }} Details
 */

// Even with every character escaped, the five together stay under kLargestFailureText.
const LONGEST = { name: 256, message: 8192, stack: 16384, hint: 4096, sourceLine: 4096 };

/**
 * @param {string} code
 * @param {number | undefined} offset
 * @returns {Place | undefined}
 */
export function placeOf(code, offset) {
  if (offset === undefined) return undefined;
  const lines = code.slice(0, offset).split(/\r\n?|\n/);
  const lead = lines[lines.length - 1];
  const rest = /^[^\r\n]*/.exec(code.slice(offset))?.[0];
  return { line: lines.length, column: lead.length + 1, sourceLine: lead + rest };
}

/**
 * A line of a stack trace.
 * @param {string} scriptName
 * @param {Place} place
 * @param {string} functionName
 * @param {string} prefix such as "async "
 */
export function frameText(scriptName, { line, column }, functionName, prefix) {
  const where = `${scriptName}:${line}:${column}`;
  const isNamed = functionName && !functionName.includes(HELPER);
  return `\n    at ${prefix}${isNamed ? `${functionName} (${where})` : where}`;
}

/**
 * The text of a Failure frame.
 * @param {Details} details
 * @param {Place | undefined} place
 */
export function failureJson(details, place) {
  /** @type {Record<string, unknown>} */
  const failure = { ...details, ...place };
  if (place && place.column > LONGEST.sourceLine) delete failure.sourceLine;
  for (const [key, longest] of Object.entries(LONGEST)) {
    const text = failure[key];
    if (typeof text !== "string") continue;
    failure[key] = (text.length > longest ? `${text.slice(0, longest)}...` : text).toWellFormed();
  }
  return JSON.stringify(failure);
}
