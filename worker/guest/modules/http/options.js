// The arguments of `http.request`.

import { codedError } from "../../globals/errors.js";
import { requireFromNode } from "../node/library.js";

/**
 * @typedef {object} RequestTerms
 * @property {string} protocol
 * @property {string} host as a URL has it, with any port
 * @property {string} path
 * @property {string} method
 * @property {[string, unknown][]} headers
 * @property {any} options as the script gave them
 * @property {Function} [onResponse]
 */

/** @param {any} headers an object, pairs, or names and values in turn */
function pairsIn(headers) {
  if (!Array.isArray(headers)) return Object.entries(headers ?? {});
  if (Array.isArray(headers[0])) return headers;
  return headers.flatMap((name, index) => (index % 2 === 0 ? [[name, headers[index + 1]]] : []));
}

/**
 * @param {string} protocol the module's
 * @param {any[]} values a URL, options or both, and perhaps a callback
 * @returns {RequestTerms}
 */
export function readArguments(protocol, values) {
  const [first, second] = values;
  const URL = host.loadGlobal("URL");
  const url = typeof first === "string" ? new URL(first) : first instanceof URL ? first : undefined;
  const given = url ? second : first;
  const options = { ...(url && requireFromNode("url").urlToHttpOptions(url)), ...(typeof given === "object" && given) };
  if ((options.protocol || protocol) !== protocol) {
    const message = `Protocol "${options.protocol}" not supported. Expected "${protocol}"`;
    throw codedError(TypeError, "ERR_INVALID_PROTOCOL", message);
  }
  if (options.socketPath) throw codedError(Error, "NETWORK_DENIED", "There is no network of Unix sockets here.");
  const path = `${options.path || "/"}`;
  if (/[^!-\xff]/.test(path)) {
    throw codedError(TypeError, "ERR_UNESCAPED_CHARACTERS", "Request path contains unescaped characters");
  }
  const name = `${options.hostname || options.host || "localhost"}`;
  const port = options.port || options.defaultPort;
  return {
    protocol,
    host: (/:.*:/.test(name) && !name.startsWith("[") ? `[${name}]` : name) + (port ? `:${port}` : ""),
    path,
    method: `${options.method || "GET"}`.toUpperCase(),
    headers: pairsIn(options.headers),
    options,
    onResponse: values.find((value) => typeof value === "function"),
  };
}
