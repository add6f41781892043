"use strict";

// Where the daemon is, by the same rules as sandboxctl, and what to say when it is not there.

const { fs } = require("../builtins.js");
const { unavailable } = require("../failures.js");

const SYSTEM_SOCKET = "/run/sandboxd/sandboxd.sock";
const START_ONE =
  process.platform === "linux"
    ? "Start sandboxd, name its socket with the option `socket` or SANDBOXD_SOCKET, or pass `private: true`."
    : "sandboxd runs on Linux. Name one with the options `url` and `token`, or SANDBOXD_URL and SANDBOXD_TOKEN.";

/** @type {Record<string, { cause: string, hint: string, retryable: boolean } | undefined>} */
const FAULTS = {
  ENOENT: { cause: "there is no such socket", hint: START_ONE, retryable: true },
  ECONNREFUSED: { cause: "nothing listens there", hint: START_ONE, retryable: true },
  EAGAIN: { cause: "too many connections wait to be accepted", hint: "Try again shortly.", retryable: true },
  EACCES: {
    cause: "permission denied",
    hint: "Only the daemon's user and its socket.group may connect: add this user to that group.",
    retryable: false,
  },
  ENAMETOOLONG: { cause: "the path is too long for a socket", hint: "Use one of at most 107 bytes.", retryable: false },
};

/**
 * @param {string} path
 * @returns {string | undefined} why no file can be seen there
 */
function absenceAt(path) {
  try {
    fs().lstatSync(path);
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code;
  }
}

function findSocket() {
  const { SANDBOXD_SOCKET, XDG_RUNTIME_DIR } = process.env;
  if (SANDBOXD_SOCKET) return SANDBOXD_SOCKET;
  if (!XDG_RUNTIME_DIR?.startsWith("/")) return SYSTEM_SOCKET;
  const usersOwn = `${XDG_RUNTIME_DIR}/sandboxd.sock`;
  if (!absenceAt(usersOwn)) return usersOwn;
  // A system folder that is closed to this user still belongs to an installed daemon.
  return [undefined, "EACCES"].includes(absenceAt(SYSTEM_SOCKET)) ? SYSTEM_SOCKET : usersOwn;
}

/**
 * Some releases of Node cut a longer path short, and would connect to whatever is there.
 * @param {string} path
 */
const fitsSocketAddress = (path) => Buffer.byteLength(path) <= 107;

/**
 * @param {string} path
 * @param {{ code?: string, message?: string }} error
 */
function cannotConnect(path, { code = "", message }) {
  const { cause, ...details } = FAULTS[code] ?? { cause: message, hint: START_ONE, retryable: false };
  return unavailable(`Cannot connect to sandboxd at ${path}: ${cause}.`, details);
}

module.exports = { cannotConnect, findSocket, fitsSocketAddress };
