const { parse } = JSON;

/**
 * A new copy of one of the tables that bundling/node_library.mjs takes from Node.
 * @param {string} name
 * @returns {any}
 */
export const fact = (name) => parse(host.load("nodeFacts")[name]);
