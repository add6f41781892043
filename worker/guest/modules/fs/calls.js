// The way to the supervisor, which does all the work on files, and Node's errors for what it refuses.

import * as FileLimits from "tables:FileLimits";
import * as Operation from "tables:FileOperation";
import { checkInteger, codedError, wrongType } from "../../globals/errors.js";
import { lifecycle } from "../../globals/lifecycle.js";
import { utf8 } from "../../globals/text/codecs.js";
import { fact } from "../node/facts.js";
import { wrongValue } from "./arguments.js";
import { OWNER } from "./entries.js";

const { assign, setPrototypeOf } = Object;
const { parse } = JSON;

const NO_BYTES = new Uint8Array(0);
const ON_DESCRIPTOR = /^(?:read|write|fchmod|fchown|fstat|ftruncate|futime)$/;

/** @type {() => [errno: number, [code: string, meaning: string]][]} in Node's words, which are not the C library's */
const nodeErrors = () => fact("errors");

/** @typedef {{ errno: number, code: string, meaning: string, detail: string }} Refusal */

/** @type {Record<string, string | undefined>} */
const meanings = Object.create(null);

/** @param {string} code */
const rowOf = (code) => nodeErrors().find(([, [name]]) => name === code);

/**
 * @param {Refusal} refusal
 * @param {string} syscall
 * @param {string} [path] left out of the error where the script gave a descriptor
 * @param {string} [dest]
 */
function systemError({ errno, code, meaning, detail }, syscall, path, dest) {
  const isNamed = path !== undefined && !ON_DESCRIPTOR.test(syscall);
  const paths = !isNamed ? "" : dest === undefined ? ` '${path}'` : ` '${path}' -> '${dest}'`;
  const words = (meanings[code] ??= rowOf(code)?.[1][1] ?? meaning.toLowerCase());
  const error = new Error(`${code}: ${words}, ${syscall}${paths}${detail && `. ${detail}`}`);
  return assign(error, { errno: -errno, code, syscall }, isNamed && { path }, dest !== undefined && { dest });
}

/**
 * Throws what the system call would have.
 * @param {string} code
 * @param {string} syscall
 * @param {string} [path]
 * @returns {never}
 */
export function refuse(code, syscall, path) {
  throw systemError({ errno: -(rowOf(code)?.[0] ?? 0), code, meaning: code, detail: "" }, syscall, path);
}

/**
 * To a script the workspace is the root. The supervisor takes only paths that are relative to it.
 * @param {string} path
 */
function fromRoot(path) {
  if (path[0] === "/") return `.${path}`;
  return path === "" || lifecycle.directory === "/" ? path : `.${lifecycle.directory}/${path}`;
}

const { append, copy, copyNew, makeFolder, move, write, writeNew } = Operation;
const CREATING = [append, copy, copyNew, makeFolder, move, write, writeNew];

/**
 * `/tmp` is made on the first write to it.
 * @param {number} operation that failed
 * @param {string} target
 * @returns {boolean} whether it was made now
 */
const makeTmpFor = (operation, target) =>
  CREATING.includes(operation) &&
  target.startsWith("/tmp/") &&
  typeof host.callFile(makeFolder, "tmp", NO_BYTES, 0) === "object";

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
export function call(operation, syscall, path, more = {}) {
  // What a script has put on Object.prototype is no option.
  const { content = NO_BYTES, dest, number = 0 } = /** @type {typeof more} */ (setPrototypeOf(more, null));
  const rest = dest === undefined ? content : utf8.encode(fromRoot(dest).slice(0, FileLimits.longestPath + 1));
  if (rest.length > FileLimits.largestTransfer) throw systemError(TOO_LARGE, syscall, path);
  const send = () => host.callFile(operation, fromRoot(path), rest, number);
  let reply = send();
  if (typeof reply === "string" && makeTmpFor(operation, dest ?? path)) reply = send();
  if (typeof reply === "string") throw systemError(parse(reply), syscall, path, dest);
  if (reply) return new Uint8Array(reply);
  throw codedError(Error, "ERR_NO_WORKSPACE", "there are no files while a profile's libraries load");
}

/**
 * @param {number} operation
 * @param {string} syscall
 * @param {string} path
 */
export const callForJson = (operation, syscall, path) => parse(utf8.decode(call(operation, syscall, path)));

/**
 * @param {string} syscall
 * @param {string} path
 * @param {unknown} mode a number, or its octal digits
 */
export function changeMode(syscall, path, mode) {
  if (typeof mode === "string" && !/^[0-7]+$/.test(mode)) {
    throw wrongValue("mode", "must be a 32-bit unsigned integer or an octal string", mode);
  }
  const number = /** @type {number} */ (typeof mode === "string" ? parseInt(mode, 8) : mode);
  checkInteger("mode", number, 0, 2 ** 32 - 1);
  call(Operation.setMode, syscall, path, { number });
}

/**
 * As for a user without privileges, only the present owner can be named.
 * @type {(syscall: string, path: string, uid: number, gid: number) => void}
 */
export function changeOwner(syscall, path, uid, gid) {
  checkInteger("uid", uid, -1, 2 ** 32 - 1);
  checkInteger("gid", gid, -1, 2 ** 32 - 1);
  call(syscall === "lchown" ? Operation.statLink : Operation.stat, syscall, path);
  if ([uid, gid].some((id) => id !== -1 && id !== OWNER)) refuse("EPERM", syscall, path);
}

/** @param {any} time a Date, or seconds since 1970 */
function toSeconds(time) {
  if (host.types.isDate(time)) return time.getTime() / 1000;
  if (typeof time === "string" && !Number.isNaN(Number(time))) return Number(time);
  if (Number.isFinite(time)) return time < 0 ? Date.now() / 1000 : time;
  throw wrongType("time", "an instance of Date or an Time in seconds", time);
}

/** @type {(syscall: string, path: string, accessed: unknown, modified: unknown) => void} */
export function changeTimes(syscall, path, accessed, modified) {
  const content = new Uint8Array(Float64Array.of(toSeconds(accessed), toSeconds(modified)).buffer);
  call(Operation.setTimes, syscall, path, { content });
}

/**
 * Gives a file that `create` makes the mode that was asked for, less the usual umask.
 * @param {string} path
 * @param {unknown} mode
 * @param {() => unknown} create
 */
export function createWithMode(path, mode, create) {
  const bits = typeof mode === "string" ? parseInt(mode, 8) : mode;
  // Streams always name the default.
  const isAsked = typeof bits === "number" && bits !== 0o666;
  const isNew = isAsked && typeof host.callFile(Operation.access, fromRoot(path), NO_BYTES, 0) === "string";
  create();
  if (isNew) changeMode("open", path, bits & 0o755);
}

/** @type {(path: string) => string} */
export const absolute = (path) => host.load("node:path").resolve(path);
