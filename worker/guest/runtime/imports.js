// `require`, `import` and `import()` as scripts see them.

import { loadModule } from "../modules/index.js";
import { withHint } from "./failures.js";
import {
  define,
  defineProperty,
  Error,
  hasOwn,
  join,
  keys,
  realm,
  String,
  SyntaxError,
  weakMapGet,
  weakMapSet,
} from "./intrinsics.js";

/** @type {WeakMap<object, Record<string, unknown>>} */
const namespaces = new WeakMap();
const { isView } = ArrayBuffer;
const { getOwnPropertyDescriptor } = Object;

/** @param {unknown} name */
export function require(name) {
  const exports = loadModule(String(name));
  if (exports !== undefined) return exports;
  const error = new Error(`Cannot find module '${String(name)}'`);
  define(error, "code", "MODULE_NOT_FOUND");
  throw error;
}

/**
 * A getter stays one, so that to import a module does not load all that it could give.
 * @param {any} exports
 */
function newNamespace(exports) {
  const namespace = { __proto__: null, default: exports };
  const names = keys(exports);
  for (let index = 0; index < names.length; index++) {
    const name = names[index];
    const getter = { __proto__: null, enumerable: true, configurable: true, get: () => exports[name] };
    if (hasOwn(/** @type {object} */ (getOwnPropertyDescriptor(exports, name)), "value")) {
      define(namespace, name, exports[name]);
    } else {
      defineProperty(namespace, name, getter);
    }
  }
  return namespace;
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
  if (!namespace) weakMapSet(namespaces, exports, (namespace = newNamespace(exports)));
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

/** @param {string} name */
function resolve(name) {
  require(name);
  return name;
}

// The script is the main module, and lies at the top of its workspace, though no file holds it.
const FILENAME = "/script.js";
const commonJs = { id: ".", path: "/", exports: {}, filename: FILENAME, loaded: false, children: [], paths: [] };
define(commonJs, "parent", null, false);
define(commonJs, "require", require, false);
define(require, "main", commonJs);
define(require, "resolve", resolve);
define(require, "cache", { __proto__: null });
define(realm, "require", require, false);
define(realm, "module", commonJs, false);
define(realm, "exports", commonJs.exports, false);
define(realm, "__dirname", "/", false);
define(realm, "__filename", FILENAME, false);
define(realm, "global", realm, false);

export const importMeta = {
  __proto__: null,
  dirname: "/",
  filename: FILENAME,
  main: true,
  resolve,
  url: `file://${FILENAME}`,
};

host.require = require;
