import { isPrivate, libraryNames, loadLibrary } from "./libraries.js";

/** @param {string} bundle */
const defaultOf = (bundle) => host.load(bundle).default;

/** @type {Record<string, (() => unknown) | undefined>} */
const modules = Object.assign(Object.create(null), {
  assert: () => defaultOf("assert"),
  "assert/strict": () => defaultOf("assert").strict,
  buffer: () => defaultOf("buffer"),
  crypto: () => defaultOf("crypto"),
  fs: () => defaultOf("fs"),
  "fs/promises": () => defaultOf("fs").promises,
  path: () => defaultOf("path"),
  "path/posix": () => defaultOf("path"),
  util: () => defaultOf("util"),
  "util/types": () => defaultOf("util").types,
});
const { keys } = Object;
for (const name of keys(modules)) Object.defineProperty(modules, `node:${name}`, { value: modules[name] });

/** @returns {string[]} without `node:` */
export const moduleNames = () => [...new Set([...libraryNames, ...keys(modules)])];

/**
 * @param {string} name with or without `node:`
 * @returns {any} what `require` gives, or undefined if there is no such module
 */
export const loadModule = (name) => (isPrivate(name) ? undefined : (loadLibrary(name) ?? modules[name]?.()));
