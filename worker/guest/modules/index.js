/** @type {Map<string, () => unknown>} */
const modules = new Map();

/** @returns {string[]} without `node:` */
export const moduleNames = () => [...modules.keys()];

/**
 * @param {string} name with or without `node:`
 * @returns {any} what `require` gives, or undefined if there is no such module
 */
export const loadModule = (name) => modules.get(name.replace(/^node:/, ""))?.();
