// Packages import much that they never call, so what cannot exist here fails only when it is used.

import { fact } from "./node/facts.js";
import { unavailable } from "./unavailable_function.js";

/**
 * Adds to `members` each function that Node's module has and it lacks.
 * @param {string} id one that bundling/node_library.mjs lists
 * @param {Record<string, unknown>} members
 */
export function withTheRestUnavailable(id, members = {}) {
  for (const name of fact(`functions of ${id}`)) {
    if (!Object.hasOwn(members, name)) members[name] = unavailable(`${id}.${name}`);
  }
  return members;
}
