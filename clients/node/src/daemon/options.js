"use strict";

/** @import { ConnectionOptions } from "../index.js" */

const { cleanToken, rpcUrl } = require("./remote.js");

const AMOUNTS = { retries: 2, retryDelayMs: 200, maxRequestBytes: 64 * 1024 * 1024 };
const TIMERS = { connectTimeoutMs: 10_000, pingIntervalMs: 10_000 };
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const PATHS = ["socket", "program", "caFile"];
const FOR_PRIVATE = ["program", "settings"];
const FOR_URL = ["url", "token", "caFile"];
const OPTIONS = ["socket", ...FOR_URL, "affinity", "private", ...FOR_PRIVATE, "onWarning"].concat(
  Object.keys({ ...AMOUNTS, ...TIMERS }),
);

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

/**
 * @param {string} name
 * @param {unknown} value
 * @returns {string | undefined} what it should have been
 */
function faultOf(name, value) {
  const isWithin = (/** @type {number} */ least, most = Infinity) =>
    typeof value === "number" && value >= least && value <= most;
  const isText = typeof value === "string" && value !== "";
  if (name in AMOUNTS && !isWithin(0)) return "a number, 0 or more";
  if (name in TIMERS && !isWithin(1, LONGEST_TIMER_MS)) return `a number from 1 to ${LONGEST_TIMER_MS}`;
  if (PATHS.includes(name) && !isText) return "a path";
  if (name === "affinity" && !isText) return "a string that is not empty";
}

/** @param {ConnectionOptions} options */
function checked(options) {
  const given = givenIn(options);
  const local = options.private ? "private" : options.socket && "socket";
  for (const [name, value] of given) {
    const fault = faultOf(name, value);
    if (fault) throw new TypeError(`The option "${name}" must be ${fault}.`);
    if (FOR_PRIVATE.includes(name) && !options.private) {
      throw new TypeError(`The option "${name}" is for a private daemon: pass private: true.`);
    }
    if (local && local !== name && (name === "socket" || FOR_URL.includes(name))) {
      throw new TypeError(`The options "${local}" and "${name}" exclude each other.`);
    }
  }
  if (options.url !== undefined) rpcUrl(options.url, 'The option "url"');
  if (options.token !== undefined && typeof options.token !== "function") cleanToken(options.token);
  /** @type {Omit<ConnectionOptions, keyof typeof AMOUNTS | keyof typeof TIMERS>} */
  const chosen = Object.fromEntries(given);
  return { ...AMOUNTS, ...TIMERS, ...chosen };
}

exports.checked = checked;
exports.refuseUnknown = refuseUnknown;
