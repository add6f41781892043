const { defineProperty, keys } = Object;

/**
 * Gives `target` enumerable members that are computed when they are first read, and can be assigned to.
 * @template {object} T
 * @param {T} target
 * @param {Record<string, () => unknown>} members
 */
export function withLazyMembers(target, members) {
  for (const name of keys(members)) {
    /** @type {() => unknown} */
    let current = () => {
      const value = members[name]();
      current = () => value;
      return value;
    };
    const set = (/** @type {unknown} */ value) => void (current = () => value);
    const accessor = { __proto__: null, get: () => current(), set, enumerable: true, configurable: true };
    defineProperty(target, name, accessor);
  }
  return target;
}

/**
 * An object whose members are the globals of those names.
 * @param {string[]} names
 */
export const lazyGlobals = (names) =>
  withLazyMembers({}, Object.fromEntries(names.map((name) => [name, () => host.loadGlobal(name)])));
