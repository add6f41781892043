// The promise and callback forms of an operation. Each does its work before it returns, so none is lost when the job ends.

import { checkType } from "../../globals/errors.js";
import { nextTick } from "../../globals/ticks.js";
import { setImmediate } from "../../globals/timers.js";

/** @typedef {(...values: any[]) => any} Operation */

/**
 * Settles on the next turn, so that a loop of these keeps no timer or tool's answer waiting.
 * @param {Operation} operation
 * @returns {Operation}
 */
export const withPromise =
  (operation) =>
  async (...values) => {
    try {
      return operation(...values);
    } finally {
      await new Promise((resolve) => setImmediate(resolve));
    }
  };

/**
 * It answers within the same turn unless `defer` says otherwise, so a write stream is flushed before a job ends.
 * @param {Operation} operation
 * @param {{ defer?: Operation, results?: (result: unknown, values: unknown[]) => unknown[] }} [options]
 * @returns {Operation}
 */
export const withCallback =
  (operation, { defer = nextTick, results = (result) => (result === undefined ? [] : [result]) } = {}) =>
  (...values) => {
    const callback = values.pop();
    checkType("cb", callback, "function");
    try {
      defer(callback, null, ...results(operation(...values), values));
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
