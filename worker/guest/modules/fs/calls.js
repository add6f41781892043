// The way to the supervisor, which does all the work on files, and Node's errors for what it refuses.

import * as FileLimits from "tables:FileLimits";
import { codedError } from "../../globals/errors.js";
import { utf8 } from "../../globals/text/codecs.js";

const { assign } = Object;
const { parse } = JSON;

const NO_BYTES = new Uint8Array(0);

/**
 * Where Node's words are not the C library's.
 * @type {Record<string, string | undefined>}
 */
const MEANINGS = {
  EBUSY: "resource busy or locked",
  EEXIST: "file already exists",
  EIO: "i/o error",
  EISDIR: "illegal operation on a directory",
  ELOOP: "too many symbolic links encountered",
  ENAMETOOLONG: "name too long",
};

/** @typedef {{ errno: number, code: string, meaning: string, detail: string }} Refusal */

/**
 * @param {Refusal} refusal
 * @param {string} syscall
 * @param {string} path
 * @param {string} [dest]
 */
function systemError({ errno, code, meaning, detail }, syscall, path, dest) {
  const paths = dest === undefined ? `'${path}'` : `'${path}' -> '${dest}'`;
  const message = `${code}: ${MEANINGS[code] ?? meaning.toLowerCase()}, ${syscall} ${paths}${detail && `. ${detail}`}`;
  return assign(new Error(message), { errno: -errno, code, syscall, path }, dest !== undefined && { dest });
}

/** @type {Refusal} */
const TOO_LARGE = {
  errno: 27,
  code: "EFBIG",
  meaning: "file too large",
  detail: "One call writes at most 64MB. Append the rest.",
};

/**
 * @param {number} operation
 * @param {string} syscall what Node's error would name
 * @param {string} path
 * @param {{ content?: Uint8Array, dest?: string, number?: number }} [more]
 */
export function call(operation, syscall, path, { content = NO_BYTES, dest, number = 0 } = {}) {
  const rest = dest === undefined ? content : utf8.encode(dest.slice(0, FileLimits.longestPath + 1));
  if (rest.length > FileLimits.largestTransfer) throw systemError(TOO_LARGE, syscall, path);
  const reply = host.callFile(operation, path, rest, number);
  if (typeof reply === "string") throw systemError(parse(reply), syscall, path, dest);
  if (reply) return new Uint8Array(reply);
  throw codedError(Error, "ERR_NO_WORKSPACE", "fs needs a session: a job outside one has no files");
}

/**
 * @param {number} operation
 * @param {string} syscall
 * @param {string} path
 */
export const callForJson = (operation, syscall, path) => parse(utf8.decode(call(operation, syscall, path)));
