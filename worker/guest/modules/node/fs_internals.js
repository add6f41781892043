// What Node's file streams and globs need of the rest of its `fs`.

import { checkInteger } from "../../globals/errors.js";

export { toOptions as getOptions, toPath as validatePath } from "../fs/arguments.js";

/** @param {Record<string, unknown>} source whose inherited members count too */
export function copyObject(source) {
  /** @type {Record<string, unknown>} */
  const copy = {};
  for (const key in source) copy[key] = source[key];
  return copy;
}

/** @param {number} fd */
export function getValidatedFd(fd) {
  checkInteger("fd", fd, 0, 2 ** 31 - 1);
  return fd;
}

/** @type {(name: string, stats: any, parentPath: string) => object} */
export const DirentFromStats = function (name, stats, parentPath) {
  const type = stats.isFile()
    ? "file"
    : stats.isDirectory()
      ? "directory"
      : stats.isSymbolicLink()
        ? "symlink"
        : "other";
  return new (host.load("fs").default.Dirent)({ name, type }, parentPath);
};
