"use strict";

// A daemon at a URL: how to reach it, and what to say when that fails.

/** @import { ConnectionOptions } from "../index.js" */
/** @typedef {{ url: URL, token: string | undefined, ca: string | undefined }} Remote `url` is http or https */

const { crypto, fs } = require("../builtins.js");
const { messageOf, unavailable } = require("../failures.js");

const ROUTE = "/v1/rpc";
const TOKEN_SOURCES = "the option `token` or SANDBOXD_TOKEN";
const CHECK_URL = "Check the URL's scheme, port and path against the daemon's [http] section.";

/** @type {[RegExp, { hint: string, retryable: boolean }][]} by the error's code, or the HTTP status */
const FAULTS = [
  [/^40[13]$/, { hint: `Put the token of one of the daemon's [clients.NAME] in ${TOKEN_SOURCES}.`, retryable: false }],
  [/^(408|429|5\d\d)$/, { hint: "Try again shortly.", retryable: true }],
  [/^ERR_TLS_CERT_ALTNAME_INVALID$/, { hint: "Use a host name that the certificate lists.", retryable: false }],
  [
    /CERT|SIGNATURE/,
    { hint: "If a private CA signed it, name that in the option `caFile` or SANDBOXD_CA_FILE.", retryable: false },
  ],
  [/^(\d+|NOT_WEBSOCKET|EPROTO|ERR_SSL_.*)$/, { hint: CHECK_URL, retryable: false }],
];

/**
 * @param {string | URL} base
 * @param {string} source what a message calls it. The URL itself is not shown, as it may hold a secret.
 * @returns {URL} of the WebSocket
 */
function rpcUrl(base, source) {
  const text = String(base).trim().replace(/^ws/i, "http");
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) {
    throw new TypeError(`${source} must be a URL that starts with http://, https://, ws:// or wss://.`);
  }
  const url = new URL(text);
  if (url.username || url.password) throw new TypeError(`${source} must not hold a password: use ${TOKEN_SOURCES}.`);
  const path = url.pathname.replace(/\/+$/, "");
  url.pathname = path.endsWith(ROUTE) ? path : path + ROUTE;
  return url;
}

/**
 * A token that was read from a file keeps its line ending, and perhaps a byte order mark.
 * @param {unknown} token
 */
function cleanToken(token) {
  if (typeof token === "string" && /^[\x20-\x7e]+$/.test(token.trim())) return token.trim();
  throw new TypeError("The token must be one line of printable ASCII.");
}

/** @param {string} path */
function readCa(path) {
  const certificates = fs().readFileSync(path, "utf8").trim();
  try {
    // TLS would ignore what it cannot read, and then blame the daemon's certificate.
    new (crypto().X509Certificate)(certificates);
  } catch {
    throw new Error(`${path} holds no certificate in PEM format.`);
  }
  return certificates;
}

/**
 * Called for each connection, so that a token or a CA that has been replaced is used.
 * @param {ConnectionOptions} options
 * @param {() => string} affinity which a client of a socket never needs
 * @returns {Promise<Remote | undefined>} nothing where the daemon is on a socket
 */
async function findRemote(options, affinity) {
  if (options.socket || options.private) return undefined;
  const { SANDBOXD_URL, SANDBOXD_TOKEN, SANDBOXD_CA_FILE } = process.env;
  const base = options.url ?? SANDBOXD_URL;
  if (!base && !options.token) return undefined;
  try {
    if (!base) throw new Error("there is a token, but no URL.");
    const url = rpcUrl(base, "SANDBOXD_URL");
    url.searchParams.set("affinity", affinity());
    const token = typeof options.token === "function" ? await options.token() : (options.token ?? SANDBOXD_TOKEN);
    const caFile = url.protocol === "https:" && (options.caFile ?? SANDBOXD_CA_FILE);
    return { url, token: token ? cleanToken(token) : undefined, ca: caFile ? readCa(caFile) : undefined };
  } catch (thrown) {
    throw unavailable(`Cannot connect to sandboxd: ${messageOf(thrown)}`, {
      hint: "Check the options `url`, `token` and `caFile`, or SANDBOXD_URL, SANDBOXD_TOKEN and SANDBOXD_CA_FILE.",
      retryable: false,
    });
  }
}

/**
 * @param {ConnectionOptions} options
 * @returns {string} the option, else the key in the URL's query, else a new one
 */
function affinityOf({ affinity, url = process.env.SANDBOXD_URL }) {
  const query = String(url).match(/\?([^#]*)/)?.[1];
  return affinity ?? (new URLSearchParams(query).get("affinity") || crypto().randomUUID());
}

/** @param {URL} url */
const shown = (url) => url.origin + url.pathname;

/**
 * @param {Remote} remote
 * @param {NodeJS.ErrnoException & { reason?: string }} fault
 */
function cannotReach({ url }, { code = "", message, reason }) {
  const [, details] = FAULTS.find(([codes]) => codes.test(code)) ?? [];
  const cause = code === "ECONNREFUSED" ? "nothing listens there" : reason || message || code;
  return unavailable(
    `Cannot connect to sandboxd at ${shown(url)}: ${cause}.`,
    details ?? { hint: `See that the daemon runs. ${CHECK_URL}`, retryable: true },
  );
}

module.exports = { affinityOf, cannotReach, cleanToken, findRemote, rpcUrl, shown };
