import { domError, missingArgument } from "./errors.js";
import { types } from "./types.js";

const { clone } = host;

/** @param {string} message */
const refusal = (message) => domError(message, "DataCloneError");

/**
 * @template T
 * @param {T} value
 * @param {{ transfer?: Iterable<ArrayBuffer> }} [options]
 */
export function structuredClone(value, options = undefined) {
  if (arguments.length === 0) throw missingArgument("value");
  if (options?.transfer === undefined) return clone(refusal, value);

  const buffers = [...options.transfer];
  if (!buffers.every(types.isArrayBuffer)) throw refusal("Found invalid object in transferList.");
  if (buffers.some((buffer) => buffer.detached)) throw refusal("Cannot transfer a detached ArrayBuffer.");
  if (new Set(buffers).size < buffers.length) throw refusal("Transfer list contains duplicate ArrayBuffer");
  const copy = clone(refusal, value);
  for (const buffer of buffers) buffer.transfer(0);
  return copy;
}
