// Each function as its Sync form behaves. index.js makes the other forms from these.

import * as FileLimits from "tables:FileLimits";
import * as Operation from "tables:FileOperation";
import { checkInteger, codedError } from "../../globals/errors.js";
import { utf8 } from "../../globals/text/codecs.js";
import { toOutput } from "../crypto/bytes.js";
import { unavailable } from "../unavailable_function.js";
import { toContent, toOptions, toPath } from "./arguments.js";
import { absolute, call, callForJson, changeMode, changeOwner, changeTimes, createWithMode, refuse } from "./calls.js";
import { constants, descriptorIn, descriptorOperations, followMove, readRest } from "./descriptors.js";
import { Dir, Dirent, toStats } from "./entries.js";

const { close, ftruncate, open } = descriptorOperations;

/**
 * What `action` gives, or undefined where there is no such file.
 * @template T
 * @param {() => T} action
 */
function unlessMissing(action) {
  try {
    return action();
  } catch (/** @type {any} */ error) {
    if (error.code !== "ENOENT" && error.code !== "ENOTDIR") throw error;
    return undefined;
  }
}

/**
 * @template T
 * @param {unknown} file a path, or a descriptor, which stays open
 * @param {unknown} flags
 * @param {(fd: number) => T} action
 */
function withDescriptor(file, flags, action) {
  const given = descriptorIn(file);
  const fd = given ?? open(file, flags);
  try {
    return action(fd);
  } finally {
    if (given === undefined) close(fd);
  }
}

/** @param {string} path */
function readAll(path) {
  const readFrom = (/** @type {number} */ number) => call(Operation.read, "open", path, { number });
  const first = readFrom(0);
  if (first.length < FileLimits.largestTransfer) return first;
  const whole = new Uint8Array(callForJson(Operation.stat, "open", path).size);
  let filled = 0;
  for (let part = first; part.length > 0 && filled < whole.length; part = readFrom(filled)) {
    whole.set(part.subarray(0, whole.length - filled), filled);
    filled = Math.min(whole.length, filled + part.length);
  }
  return whole.subarray(0, filled);
}

/**
 * @param {unknown} path
 * @param {unknown} data
 * @param {unknown} options
 * @param {string} usualFlag
 */
function write(path, data, options, usualFlag) {
  const { encoding, flag = usualFlag, mode } = toOptions(options);
  const content = toContent(data, encoding);
  const [, kind, isExclusive] = /^([wa])(x)?\+?$/.exec(flag) ?? [];
  if (!kind || descriptorIn(path) !== undefined) {
    return withDescriptor(path, flag, (fd) => void descriptorOperations.write(fd, content));
  }
  const operation = isExclusive ? Operation.writeNew : kind === "w" ? Operation.write : Operation.append;
  createWithMode(toPath(path), mode, () => call(operation, "open", toPath(path), { content }));
}

/**
 * @param {number} operation
 * @param {string} syscall
 */
const statWith = (operation, syscall) => (/** @type {unknown} */ path, /** @type {any} */ options) => {
  const look = () => toStats(callForJson(operation, syscall, toPath(path)), options);
  return options?.throwIfNoEntry === false ? unlessMissing(look) : look();
};

/**
 * For a function that would act on a link itself. A script can make none, but a persistent workspace may hold one.
 * @param {string} name
 * @param {string} syscall
 * @param {unknown} location
 */
function pathOfNoLink(name, syscall, location) {
  const path = toPath(location);
  if (callForJson(Operation.statLink, syscall, path).type === "symlink") unavailable(`fs.${name} of a link`)();
  return path;
}

/** @type {Record<string, import("./entries.js").EntryType>} */
const TYPES = { f: "file", d: "directory", s: "symlink", o: "other" };

/** @param {string} path */
function entriesOf(path) {
  const entries = utf8.decode(call(Operation.list, "scandir", path)).split("/");
  return entries.slice(0, -1).map((entry) => ({ type: TYPES[entry[0]], name: entry.slice(1) }));
}

/**
 * @param {string} path
 * @param {{ withFileTypes?: boolean, recursive?: boolean }} options
 */
function list(path, { withFileTypes, recursive }) {
  /** @type {any[]} */
  const found = [];
  const folders = [{ parentPath: path, prefix: "" }];
  for (const { parentPath, prefix } of folders) {
    for (const entry of entriesOf(parentPath)) {
      found.push(withFileTypes ? new Dirent(entry, parentPath) : prefix + entry.name);
      if (!recursive || entry.type !== "directory") continue;
      const inner = host.load("node:path").join(parentPath, entry.name);
      folders.push({ parentPath: inner, prefix: `${prefix}${entry.name}/` });
    }
  }
  return found;
}

/**
 * @param {string} path
 * @param {{ force?: boolean, recursive?: boolean }} options
 */
function remove(path, { force, recursive }) {
  const look = () => callForJson(Operation.statLink, "lstat", path);
  const status = force ? unlessMissing(look) : look();
  if (status?.type === "directory" && !recursive) {
    const message = `Path is a directory: rm returned EISDIR (is a directory) ${path}`;
    throw Object.assign(codedError(Error, "ERR_FS_EISDIR", message), { path });
  }
  if (status) call(recursive ? Operation.removeTree : Operation.removeFile, "rm", path);
}

/**
 * @param {string} src
 * @param {string} dest
 * @param {{ recursive?: boolean, force?: boolean, errorOnExist?: boolean, filter?: Function }} options
 */
function copyTree(src, dest, options) {
  const { recursive, force = true, errorOnExist, filter } = options;
  const { dirname, join } = host.load("node:path");
  if (filter && !filter(src, dest)) return;
  if (!operations.lstat(src).isDirectory()) {
    operations.mkdir(dirname(dest), { recursive: true });
    if (force || errorOnExist || !exists(dest)) operations.copyFile(src, dest, force ? 0 : constants.COPYFILE_EXCL);
    return;
  }
  if (!recursive)
    throw codedError(Error, "ERR_FS_EISDIR", `Recursive option not enabled, cannot copy a directory: ${src}`);
  if (`${absolute(dest)}/`.startsWith(join(absolute(src), "/"))) {
    throw codedError(Error, "ERR_FS_CP_EINVAL", `Cannot copy ${src} to a subdirectory of self ${dest}`);
  }
  operations.mkdir(dest, { recursive: true });
  for (const name of list(src, {})) copyTree(join(src, name), join(dest, name), options);
}

/** @type {Record<string, (...values: any[]) => any>} */
export const operations = {
  access(path, mode) {
    checkInteger("mode", mode ?? 0, 0, 7);
    call(Operation.access, "access", toPath(path), { number: mode ?? 0 });
  },
  appendFile: (path, data, options) => write(path, data, options, "a"),
  chmod: (path, mode) => changeMode("chmod", toPath(path), mode),
  chown: (path, uid, gid) => changeOwner("chown", toPath(path), uid, gid),
  cp: (src, dest, options) => copyTree(toPath(src, "src"), toPath(dest, "dest"), options ?? {}),
  copyFile(src, dest, mode) {
    const operation = mode & constants.COPYFILE_EXCL ? Operation.copyNew : Operation.copy;
    call(operation, "copyfile", toPath(src, "src"), { dest: toPath(dest, "dest") });
  },
  lchown: (path, uid, gid) => changeOwner("lchown", toPath(path), uid, gid),
  lstat: statWith(Operation.statLink, "lstat"),
  lutimes: (path, accessed, modified) =>
    changeTimes("lutime", pathOfNoLink("lutimes", "lutime", path), accessed, modified),
  mkdir(path, options) {
    const operation = options?.recursive ? Operation.makeFolders : Operation.makeFolder;
    const first = utf8.decode(call(operation, "mkdir", toPath(path)));
    return first ? (toPath(path)[0] === "/" ? host.load("node:path").join("/", first) : first) : undefined;
  },
  mkdtemp(prefix) {
    const suffix = new Uint8Array(3);
    host.fillRandom(suffix);
    const path = toPath(prefix, "prefix") + suffix.toHex();
    call(Operation.makeFolder, "mkdtemp", path);
    return path;
  },
  opendir: (path, options) => new Dir(toPath(path), list(toPath(path), { ...options, withFileTypes: true })),
  readdir(path, givenOptions) {
    const options = toOptions(givenOptions);
    const found = list(toPath(path), options);
    const { encoding, withFileTypes } = options;
    return encoding && !withFileTypes ? found.map((name) => toOutput(utf8.encode(name), encoding)) : found;
  },
  readFile(path, options) {
    const { encoding, flag = "r" } = toOptions(options);
    const isPlain = flag === "r" && descriptorIn(path) === undefined;
    return toOutput(isPlain ? readAll(toPath(path)) : withDescriptor(path, flag, readRest), encoding);
  },
  readlink: (path) => refuse("EINVAL", "readlink", pathOfNoLink("readlink", "readlink", path)),
  realpath: (path) => utf8.decode(call(Operation.resolve, "lstat", toPath(path))),
  rename(oldPath, newPath) {
    call(Operation.move, "rename", toPath(oldPath, "oldPath"), { dest: toPath(newPath, "newPath") });
    followMove(toPath(oldPath), toPath(newPath));
  },
  rm: (path, options) => remove(toPath(path), options ?? {}),
  rmdir(path, options) {
    // Node has dropped `recursive` here, and much code still passes it.
    if (options?.recursive) remove(toPath(path), options);
    else call(Operation.removeFolder, "rmdir", toPath(path));
  },
  stat: statWith(Operation.stat, "stat"),
  truncate: (path, length) => withDescriptor(toPath(path), "r+", (fd) => ftruncate(fd, length)),
  unlink: (path) => void call(Operation.removeFile, "unlink", toPath(path)),
  utimes: (path, accessed, modified) => changeTimes("utime", toPath(path), accessed, modified),
  writeFile: (path, data, options) => write(path, data, options, "w"),
};

/** @param {unknown} path */
export function exists(path) {
  try {
    operations.access(path);
    return true;
  } catch (/** @type {any} */ error) {
    if (error.code === "ERR_NO_WORKSPACE") throw error;
    return false;
  }
}
