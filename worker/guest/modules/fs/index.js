// Every form does its work before it returns, so none is lost when the job ends.

import { checkType } from "../../globals/errors.js";
import { queueMicrotask } from "../../globals/microtasks.js";
import { setImmediate } from "../../globals/timers.js";
import { Dirent, Stats } from "./entries.js";
import { constants, exists, operations } from "./operations.js";

/** @typedef {(...values: any[]) => any} Operation */

/**
 * Settles on the next turn, so that a loop of these keeps no timer or tool's answer waiting.
 * @param {Operation} operation
 * @returns {Operation}
 */
const withPromise =
  (operation) =>
  async (...values) => {
    try {
      return operation(...values);
    } finally {
      await new Promise((resolve) => setImmediate(resolve));
    }
  };

/**
 * @param {Operation} operation
 * @returns {Operation}
 */
const withCallback =
  (operation) =>
  (...values) => {
    const callback = values.pop();
    checkType("cb", callback, "function");
    try {
      const result = operation(...values);
      queueMicrotask(() => (result === undefined ? callback(null) : callback(null, result)));
    } catch (/** @type {any} */ error) {
      if (error instanceof TypeError) throw error;
      queueMicrotask(() => callback(error));
    }
  };

/** @type {Record<string, unknown>} */
const promises = { constants };

/** @type {Record<string, unknown>} */
const fs = {
  constants,
  Dirent,
  /** @type {Operation} */
  exists(path, callback) {
    checkType("cb", callback, "function");
    const found = exists(path);
    queueMicrotask(() => callback(found));
  },
  existsSync: exists,
  promises,
  Stats,
};
Object.defineProperty(fs.exists, Symbol.for("nodejs.util.promisify.custom"), { value: withPromise(exists) });

for (const [name, operation] of Object.entries(operations)) {
  fs[name] = withCallback(operation);
  fs[`${name}Sync`] = operation;
  promises[name] = withPromise(operation);
}

export default fs;
