// Node's own formatter. It is part of the template, since nearly every job logs.

import formatter from "node-inspect-extracted";

/**
 * @type {{
 *   inspect: ((value: unknown, options?: object) => string) & { custom: symbol, colors: Record<string, number[]> },
 *   format: (...values: unknown[]) => string,
 *   formatWithOptions: (options: object, ...values: unknown[]) => string,
 *   getStringWidth: (text: string) => number,
 *   stripVTControlCharacters: (text: string) => string,
 * }}
 */
export const { inspect, format, formatWithOptions, getStringWidth, stripVTControlCharacters } = /** @type {any} */ (
  formatter
);

/**
 * Names a class for Object.prototype.toString, and has `inspect` show the given properties of its instances.
 * @param {Function} Class
 * @param {string} name
 * @param {string[]} keys
 */
export function presentAs(Class, name, keys) {
  /**
   * @this {any}
   * @param {number} depth
   * @param {object} options
   */
  function show(depth, options) {
    if (depth < 0) return `[${name}]`;
    const shown = Object.fromEntries(keys.map((key) => [key, this[key]]));
    return `${this.constructor.name} ${inspect(shown, { ...options, depth })}`;
  }
  Object.defineProperties(Class, { name: { value: name } });
  Object.defineProperties(Class.prototype, {
    [Symbol.toStringTag]: { value: name, configurable: true },
    [inspect.custom]: { value: show, writable: true, configurable: true },
  });
}

// V8 compiles functions and patterns as they are first used. What it compiles here, no worker has to.
for (let round = 0; round < 10; round++) {
  const rows = [{ id: round, name: "it's", score: 0.5, tags: ["a", null, undefined, true], "a key": { in: {} } }];
  format("%s has %d", "text", round, rows, rows[0], [1, 2, 3, 4, 5, 6, 7], "more text");
  format(new Map([["key", new Set([1n])]]), new Date(0), { text: "long ".repeat(20), format }, new Error("failed"));
}
