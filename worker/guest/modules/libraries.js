// A profile's libraries, as CommonJS modules. docs/profiles.md says what they can rely on.

import { apply, Error, indexOf, slice } from "../runtime/intrinsics.js";

/**
 * @typedef {object} Module
 * @property {unknown} exports
 * @property {(path: string) => unknown} [findSubmodule] gives what `require("NAME/path")` does
 * @property {() => void} [onWorkerStart] called in each worker, before its job
 * @property {() => void} [onWorkerIdle] called before that, in a worker that was forked with time to spare
 * @property {Language} [language] in which the profile's jobs are written
 * @typedef {{ module: Module, run?: Function, failure?: { thrown: unknown } }} Library
 */

/** @type {Record<string, Library | undefined>} */
const libraries = Object.create(null);
/** @type {Module[]} */
const modules = [];
/** @type {string[]} those that scripts can require */
export const libraryNames = [];

/**
 * Only other libraries can require such a name.
 * @param {string} name
 */
export const isPrivate = (name) => name[0] === "#";

/**
 * @param {string} name
 * @param {unknown} content a function with CommonJS's parameters, or else the exports themselves
 * @param {(name: string) => unknown} require
 */
export function defineLibrary(name, content, require) {
  if (libraries[name]) throw new Error(`Another library is named '${name}' too`);
  const isScript = typeof content === "function";
  /** @type {Module} */
  const module = {
    exports: isScript ? {} : content,
    findSubmodule: undefined,
    onWorkerStart: undefined,
    onWorkerIdle: undefined,
    language: undefined,
  };
  const run = isScript ? () => apply(content, module.exports, [module.exports, require, module]) : undefined;
  libraries[name] = { module, run, failure: undefined };
  modules.push(module);
  if (!isPrivate(name)) libraryNames.push(name);
}

/** @param {Library} library */
function moduleOf(library) {
  const { run } = library;
  // Before it runs, so that a cycle gets the exports so far.
  library.run = undefined;
  try {
    run?.();
  } catch (thrown) {
    library.failure = { thrown };
  }
  if (library.failure) throw library.failure.thrown;
  return library.module;
}

/**
 * @param {string} name
 * @returns {any} undefined if the profile has no such library
 */
export function loadLibrary(name) {
  const whole = libraries[name];
  if (whole) return moduleOf(whole).exports;
  const slash = indexOf(name, "/", name[0] === "@" ? indexOf(name, "/") + 1 : 0);
  const owner = slash > 0 ? libraries[slice(name, 0, slash)] : undefined;
  const end = slice(name, -3) === ".js" ? -3 : undefined;
  return owner && moduleOf(owner).findSubmodule?.(slice(name, slash + 1, end));
}

/** @param {string} name of a library, which this loads */
export const languageOf = (name) => moduleOf(/** @type {Library} */ (libraries[name])).language;

export function warmUpLibrariesInWorker() {
  for (const module of modules) module.onWorkerIdle?.();
}

export function startLibrariesInWorker() {
  for (const module of modules) module.onWorkerStart?.();
}
