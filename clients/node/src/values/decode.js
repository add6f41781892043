"use strict";

// From the daemon's JSON to values.

const INTEGER = /^-?\d+$/;

/** @param {unknown} value */
const isContainer = (value) => typeof value === "object" && value !== null;

/** @param {any} container which is changed in place; a key `__proto__` is its own, so assigning to it is safe */
function decodeMembers(container) {
  for (const key of Array.isArray(container) ? container.keys() : Object.keys(container)) {
    if (isContainer(container[key])) container[key] = decodeContainer(container[key]);
  }
  return container;
}

/**
 * A malformed tag stays the object that it is: no worker may make the client throw.
 * @param {any} container
 * @returns {unknown}
 */
function decodeContainer(container) {
  const keys = Array.isArray(container) ? [] : Object.keys(container);
  if (keys.length === 1) {
    const content = container[keys[0]];
    if (keys[0] === "$literal") return isContainer(content) ? decodeMembers(content) : content;
    if (keys[0] === "$bigint" && typeof content === "string" && INTEGER.test(content)) return BigInt(content);
    if (keys[0] === "$bytes" && typeof content === "string") return decodeBytes(content);
  }
  return decodeMembers(container);
}

/**
 * Not from Node's shared pool, so that `.buffer` holds nobody else's bytes.
 * @param {string} base64
 */
function decodeBytes(base64) {
  const bytes = Buffer.alloc(Buffer.byteLength(base64, "base64"));
  return bytes.subarray(0, bytes.write(base64, "base64"));
}

/**
 * @param {string} json
 * @returns {any}
 */
function decode(json) {
  const value = JSON.parse(json);
  return isContainer(value) && json.includes('"$') ? decodeContainer(value) : value;
}

exports.decode = decode;
