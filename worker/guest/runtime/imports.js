// `require`, `import` and `import()` as scripts see them.

import { loadModule } from "../modules/index.js";
import { withHint } from "./failures.js";
import { define, Error, join, keys, realm, String, SyntaxError, weakMapGet, weakMapSet } from "./intrinsics.js";

/** @type {WeakMap<object, Record<string, unknown>>} */
const namespaces = new WeakMap();
const { isView } = ArrayBuffer;

/** @param {unknown} name */
export function require(name) {
  const exports = loadModule(String(name));
  if (exports !== undefined) return exports;
  const error = new Error(`Cannot find module '${String(name)}'`);
  define(error, "code", "MODULE_NOT_FOUND");
  throw error;
}

/**
 * @param {string} name
 * @returns {Record<string, unknown>}
 */
function namespaceOf(name) {
  const exports = require(name);
  // Bytes have no members to import, and a primitive cannot be a key.
  if (host.kindOf(exports) === null || isView(exports)) return { __proto__: null, default: exports };
  let namespace = weakMapGet(namespaces, exports);
  if (!namespace) weakMapSet(namespaces, exports, (namespace = { __proto__: null, default: exports, ...exports }));
  return namespace;
}

/**
 * What an `import` declaration binds.
 * @param {string} name
 * @param {string} [member] left out for the whole namespace
 */
export function importStatically(name, member) {
  const namespace = namespaceOf(name);
  if (member === undefined) return namespace;
  if (member in namespace) return namespace[member];
  const error = new SyntaxError(`The module '${name}' does not provide an export named '${member}'`);
  throw withHint(error, `It exports ${join(keys(namespace), ", ")}.`);
}

/** @param {string} name */
export const importDynamically = async (name) => namespaceOf(name);

// Enough of CommonJS for `module.exports = ...` and `require.main === module`.
const commonJs = { exports: {} };
define(require, "main", commonJs);
define(realm, "require", require, false);
define(realm, "module", commonJs, false);
define(realm, "exports", commonJs.exports, false);
