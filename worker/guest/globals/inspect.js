/**
 * A value as `util.inspect` shows it.
 * @param {unknown} value
 * @returns {string}
 */
export const inspect = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));
