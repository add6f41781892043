// The supervisor keeps no file open for a script. A descriptor is a path and a position, kept here.

import * as FileLimits from "tables:FileLimits";
import * as Operation from "tables:FileOperation";
import { checkInteger, wrongType } from "../../globals/errors.js";
import { bytesOf } from "../../globals/types.js";
import { fact } from "../node/facts.js";
import { toContent, toPath, wrongValue } from "./arguments.js";
import { absolute, call, callForJson, changeMode, changeOwner, changeTimes, refuse } from "./calls.js";
import { toStats } from "./entries.js";

/** @type {Record<string, number>} */
export const constants = Object.freeze(fact("fs"));
const { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY, R_OK, W_OK } = constants;
const { min } = Math;

/** @typedef {{ path: string, position: number, flags: number }} OpenFile `path` is absolute */

/** @type {Map<number, OpenFile>} */
const openFiles = new Map();
let nextFd = 3;

/** @returns {typeof import("../process/stdio.js")} */
const stdio = () => host.load("stdio");

const STANDARD = new Map(["/dev/stdin", "/dev/stdout", "/dev/stderr"].map((path, fd) => [path, fd]));

const PIPE_STATUS = {
  type: "other",
  mode: constants.S_IFIFO | 0o600,
  ino: 0,
  nlink: 1,
  size: 0,
  atimeMs: 0,
  mtimeMs: 0,
  ctimeMs: 0,
  birthtimeMs: 0,
};

/** @param {unknown} fd */
const isStandard = (fd) => fd === 0 || fd === 1 || fd === 2;

/**
 * The descriptor that the argument is or names, if any.
 * @param {any} file
 * @returns {number | undefined}
 */
export function descriptorIn(file) {
  if (typeof file === "string") return STANDARD.get(file);
  return typeof file === "number" ? file : typeof file?.fd === "number" ? file.fd : undefined;
}

/** @param {unknown} flags such as "a+", or their bits */
function toBits(flags) {
  if (typeof flags === "number") return flags;
  const [, kind, both] = /^(r|rs|sr|w|wx|xw|a|ax|xa|as|sa)(\+)?$/.exec(`${flags ?? "r"}`) ?? [];
  if (!kind) throw wrongValue("flags", "is invalid", flags);
  if (kind.includes("r")) return both ? O_RDWR : O_RDONLY;
  const exclusive = kind.includes("x") ? O_EXCL : 0;
  return (both ? O_RDWR : O_WRONLY) | O_CREAT | (kind.includes("a") ? O_APPEND : O_TRUNC) | exclusive;
}

/** @param {number} flags */
const accessOf = (flags) => (flags & O_RDWR ? R_OK | W_OK : flags & O_WRONLY ? W_OK : R_OK);

/**
 * @param {number} fd
 * @param {string} syscall
 * @param {number} [access] that it must have been opened for
 */
function fileOf(fd, syscall, access = 0) {
  checkInteger("fd", fd, 0, 2 ** 31 - 1);
  const file = openFiles.get(fd);
  return file && (accessOf(file.flags) & access) === access ? file : refuse("EBADF", syscall);
}

/**
 * @param {unknown} position
 * @returns {number | undefined} undefined for the file's own
 */
function toPosition(position) {
  if (position === null || position === undefined) return undefined;
  const number = /** @type {number} */ (typeof position === "bigint" ? Number(position) : position);
  checkInteger("position", number, -1, Number.MAX_SAFE_INTEGER);
  return number < 0 ? undefined : number;
}

/**
 * @param {unknown} buffer
 * @param {any[]} range an offset, a length and a position, or an object with those
 */
function partOf(buffer, range) {
  const bytes = ArrayBuffer.isView(buffer) && bytesOf(buffer);
  if (!bytes) throw wrongType("buffer", "an instance of Buffer, TypedArray, or DataView", buffer);
  const named = typeof range[0] === "object" && range[0];
  const [givenOffset, givenLength, position] = named ? [named.offset, named.length, named.position] : range;
  const offset = givenOffset ?? 0;
  checkInteger("offset", offset, 0, bytes.length);
  const length = givenLength ?? bytes.length - offset;
  checkInteger("length", length, 0, bytes.length - offset);
  return { bytes: new Uint8Array(bytes.buffer, bytes.byteOffset + offset, length), position: toPosition(position) };
}

/** @type {(fd: number, target: Uint8Array, position: number | undefined) => number} */
function readInto(fd, target, position) {
  if (fd === 0) return stdio().readInput(target);
  const file = fileOf(fd, "read", R_OK);
  const content = new Uint8Array(Uint32Array.of(min(target.length, FileLimits.largestTransfer)).buffer);
  const part = call(Operation.readPart, "read", file.path, { content, number: position ?? file.position });
  target.set(part);
  if (position === undefined) file.position += part.length;
  return part.length;
}

/** @type {(fd: number, content: Uint8Array, position: number | undefined) => number} */
function writeFrom(fd, content, position) {
  if (fd === 1 || fd === 2) {
    stdio().writeOutput(fd, content);
    return content.length;
  }
  const file = fileOf(fd, "write", W_OK);
  const appends = file.flags & O_APPEND;
  call(appends ? Operation.append : Operation.writePart, "write", file.path, {
    content,
    number: position ?? file.position,
  });
  if (position !== undefined) return content.length;
  // Only a descriptor that also reads needs to know where the end is.
  const seeksEnd = appends && file.flags & O_RDWR;
  file.position = seeksEnd ? descriptorOperations.fstat(fd).size : file.position + content.length;
  return content.length;
}

/** @param {ArrayBufferView[]} buffers */
function partsOf(buffers) {
  if (!Array.isArray(buffers)) throw wrongType("buffers", "an ArrayBufferView[]", buffers);
  return buffers.map((buffer) => partOf(buffer, []).bytes);
}

/** @param {Uint8Array[]} parts */
function joined(parts) {
  const whole = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  parts.reduce((start, part) => (whole.set(part, start), start + part.length), 0);
  return whole;
}

/**
 * All from the descriptor's position on.
 * @param {number} fd
 */
export function readRest(fd) {
  const CHUNK = 2 ** 20;
  const parts = [];
  for (let count = CHUNK; count === CHUNK;) {
    const part = new Uint8Array(CHUNK);
    count = readInto(fd, part, undefined);
    parts.push(part.subarray(0, count));
  }
  return joined(parts);
}

/**
 * Descriptors follow what a script renames.
 * @param {string} from
 * @param {string} to
 */
export function followMove(from, to) {
  for (const file of openFiles.values()) {
    const old = absolute(from);
    if (`${file.path}/`.startsWith(`${old}/`)) file.path = absolute(to) + file.path.slice(old.length);
  }
}

/** @param {string} syscall the supervisor has already flushed what needs it */
const sync = (syscall) => (/** @type {number} */ fd) => void fileOf(fd, syscall);

/** @type {Record<string, (...values: any[]) => any>} each as its Sync form behaves */
export const descriptorOperations = {
  open(location, givenFlags) {
    const path = toPath(location);
    const flags = toBits(givenFlags);
    const standard = descriptorIn(path);
    if (standard !== undefined) return standard;
    if (flags & O_CREAT) {
      call(flags & O_EXCL ? Operation.writeNew : flags & O_TRUNC ? Operation.write : Operation.append, "open", path);
    } else if (accessOf(flags) & W_OK) {
      call(flags & O_TRUNC ? Operation.truncate : Operation.writePart, "open", path);
    } else {
      call(Operation.access, "open", path, { number: R_OK });
    }
    openFiles.set(nextFd, { path: absolute(path), position: 0, flags });
    return nextFd++;
  },
  close(fd) {
    if (isStandard(fd)) return;
    fileOf(fd, "close");
    openFiles.delete(fd);
  },
  fchmod: (fd, mode) => changeMode("fchmod", fileOf(fd, "fchmod").path, mode),
  fchown: (fd, uid, gid) => changeOwner("fchown", fileOf(fd, "fchown").path, uid, gid),
  fdatasync: sync("fdatasync"),
  fstat: (fd, options) =>
    toStats(isStandard(fd) ? PIPE_STATUS : callForJson(Operation.stat, "fstat", fileOf(fd, "fstat").path), options),
  fsync: sync("fsync"),
  ftruncate(fd, length = 0) {
    checkInteger("len", length, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
    const { flags, path } = fileOf(fd, "ftruncate");
    if (accessOf(flags) === R_OK) refuse("EINVAL", "ftruncate");
    call(Operation.truncate, "ftruncate", path, { number: Math.max(length, 0) });
  },
  futimes: (fd, accessed, modified) => changeTimes("futime", fileOf(fd, "futime").path, accessed, modified),
  read(fd, buffer, ...range) {
    const { bytes, position } = partOf(buffer, range);
    return readInto(fd, bytes, position);
  },
  readv(fd, buffers, givenPosition) {
    const position = toPosition(givenPosition);
    let count = 0;
    for (const part of partsOf(buffers)) {
      count += readInto(fd, part, position === undefined ? undefined : position + count);
    }
    return count;
  },
  write(fd, data, ...rest) {
    if (typeof data === "string") {
      // Node ignores a position that is no number, and packages pass the encoding there.
      const position = typeof rest[0] === "number" ? toPosition(rest[0]) : undefined;
      return writeFrom(fd, toContent(data, rest[1]), position);
    }
    const { bytes, position } = partOf(data, rest);
    return writeFrom(fd, bytes, position);
  },
  writev: (fd, buffers, position) => writeFrom(fd, joined(partsOf(buffers)), toPosition(position)),
};
