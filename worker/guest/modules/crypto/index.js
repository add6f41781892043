import { checkType } from "../../globals/errors.js";
import { setImmediate } from "../../globals/timers.js";
import { crypto as webcrypto } from "../../globals/web_crypto.js";
import * as digests from "./digests.js";
import { randomBytes, randomFillSync, randomInt } from "./random.js";

/** @typedef {(...values: any[]) => unknown} Callable */

/**
 * The form of a function that takes a callback last. The work is still done at once.
 * @param {Callable} work
 * @returns {Callable}
 */
const withCallback =
  (work) =>
  (...values) => {
    const callback = values.pop();
    checkType("callback", callback, "function");
    setImmediate(callback, null, work(...values));
  };

/** @type {(work: Callable) => Callable} */
const withOptionalCallback =
  (work) =>
  (...values) =>
    (typeof values.at(-1) === "function" ? withCallback(work) : work)(...values);

export default {
  ...digests,
  pbkdf2: withCallback(digests.pbkdf2Sync),
  scrypt: withCallback(digests.scryptSync),

  /** @param {ArrayBufferView} array */
  getRandomValues: (array) => webcrypto.getRandomValues(array),
  randomBytes: withOptionalCallback(randomBytes),
  randomFill: withCallback(randomFillSync),
  randomFillSync,
  randomInt: withOptionalCallback(randomInt),
  randomUUID: () => webcrypto.randomUUID(),

  subtle: webcrypto.subtle,
  webcrypto,
};
