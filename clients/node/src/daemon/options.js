"use strict";

/** @import { ConnectionOptions } from "../index.js" */

const NUMBERS = { retries: 2, retryDelayMs: 200, maxRequestBytes: 64 * 1024 * 1024 };
const OPTIONS = ["socket", "private", "program", "settings", "onWarning", ...Object.keys(NUMBERS)];

/** @param {object} options */
const givenIn = (options) => Object.entries(options).filter(([, value]) => value !== undefined);

/**
 * @param {object} connection what is left of a constructor's options
 * @param {string[]} taken the names of those that the constructor took for itself
 */
function refuseUnknown(connection, taken) {
  for (const [name] of givenIn(connection)) {
    if (!OPTIONS.includes(name)) {
      throw new TypeError(`There is no option "${name}". The options are ${[...taken, ...OPTIONS].join(", ")}.`);
    }
  }
}

/** @param {ConnectionOptions} options */
function checked(options) {
  const given = givenIn(options);
  for (const [name, value] of given) {
    if (name in NUMBERS && !(typeof value === "number" && value >= 0)) {
      throw new TypeError(`The option "${name}" must be a number, 0 or more.`);
    }
    if ((name === "socket" || name === "program") && !(typeof value === "string" && value)) {
      throw new TypeError(`The option "${name}" must be a path.`);
    }
    if ((name === "program" || name === "settings") && !options.private) {
      throw new TypeError(`The option "${name}" is for a private daemon: pass private: true.`);
    }
  }
  if (options.private && options.socket) throw new TypeError('The options "private" and "socket" exclude each other.');
  return { ...NUMBERS, .../** @type {ConnectionOptions} */ (Object.fromEntries(given)) };
}

exports.checked = checked;
exports.refuseUnknown = refuseUnknown;
