// What the code of a session's job calls to keep its declarations: see code/persistent_names.js.

import { define, defineProperty, hasOwn, realm } from "./intrinsics.js";

/** @type {Record<string, true>} */
const declared = Object.create(null);

/** @param {string[]} names */
export function declare(names) {
  for (let index = 0; index < names.length; index++) {
    const name = names[index];
    declared[name] = true;
    if (!hasOwn(realm, name)) define(realm, name, undefined);
  }
}

/**
 * Whether the global is the script's own now, and so outlives the job whose input had its name.
 * @param {string} name
 */
export const isDeclared = (name) => name in declared;

/**
 * The job's input takes the place of whatever was declared under its name.
 * @param {string} name
 */
export const forgetDeclared = (name) => delete declared[name];

/**
 * @param {Function} declaration
 * @param {string} name
 */
export function named(declaration, name) {
  defineProperty(declaration, "name", /** @type {PropertyDescriptor} */ ({ __proto__: null, value: name }));
  return declaration;
}
