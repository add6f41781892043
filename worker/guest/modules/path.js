// POSIX paths, with / as the working directory.

import path from "path-browserify";
import { checkType, wrongType } from "../globals/errors.js";

// The package's own errors have no `code`.
const ARGUMENT_NAMES = {
  basename: ["path"],
  dirname: ["path"],
  extname: ["path"],
  isAbsolute: ["path"],
  normalize: ["path"],
  parse: ["path"],
  relative: ["from", "to"],
};
for (const [method, names] of Object.entries(ARGUMENT_NAMES)) {
  const unchecked = path[method];
  path[method] = (/** @type {unknown[]} */ ...values) => {
    names.forEach((name, index) => checkType(name, values[index], "string"));
    return unchecked(...values);
  };
}

const { format, join, resolve } = path;

export default Object.assign(path, {
  /** @param {{ ext?: string }} parts */
  format(parts) {
    if (parts === null || typeof parts !== "object") throw wrongType("pathObject", "of type object", parts);
    return format(parts.ext && parts.ext[0] !== "." ? { ...parts, ext: `.${parts.ext}` } : parts);
  },
  /** @param {string[]} paths */
  join(...paths) {
    for (const each of paths) checkType("path", each, "string");
    return join(...paths);
  },
  /** @param {string[]} paths */
  resolve(...paths) {
    paths.forEach((each, index) => checkType(`paths[${index}]`, each, "string"));
    return resolve(...paths);
  },
  /** @param {string} each */
  toNamespacedPath: (each) => each,
});
