// The promise and callback forms of an operation. Each does its work before it returns, so none is lost when the job ends.

import { checkType } from "../../globals/errors.js";
import { queueCompletion } from "../../globals/timers.js";

/** @typedef {(...values: any[]) => any} Operation */

/** @param {any[]} values of which the last may be options with a `signal` */
function unlessAborted(values) {
  const signal = values[values.length - 1]?.signal;
  if (!signal?.aborted) return values;
  throw new (host.load("node:internal/errors").AbortError)(undefined, { cause: signal.reason });
}

/**
 * Settles on the next turn, so that a loop of these keeps no timer or tool's answer waiting.
 * @param {Operation} operation
 * @returns {Operation}
 */
export const withPromise =
  (operation) =>
  async (...values) => {
    try {
      return operation(...unlessAborted(values));
    } finally {
      await new Promise((resolve) => queueCompletion(resolve));
    }
  };

/**
 * @param {Operation} operation
 * @param {{ defer?: Operation, results?: (result: unknown, values: unknown[]) => unknown[] }} [options]
 * @returns {Operation}
 */
export const withCallback =
  (operation, { defer = queueCompletion, results = (result) => (result === undefined ? [] : [result]) } = {}) =>
  (...values) => {
    const callback = values.pop();
    checkType("cb", callback, "function");
    try {
      defer(callback, null, ...results(operation(...unlessAborted(values)), values));
    } catch (/** @type {any} */ error) {
      if (error instanceof TypeError || error instanceof RangeError) throw error;
      defer(callback, error);
    }
  };

/**
 * The forms of `read` that are not Sync may leave the buffer out, or name it among their options.
 * @param {any[]} values what follows the descriptor
 * @returns {any[]} as `readSync` takes them
 */
export function withReadBuffer(values) {
  if (ArrayBuffer.isView(values[0])) return values;
  return [values[0]?.buffer ?? host.load("buffer").Buffer.alloc(16 * 1024), values[0]];
}
