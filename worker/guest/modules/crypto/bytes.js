import { inspect } from "../../globals/inspect.js";
import { codedError, wrongType } from "../../globals/errors.js";
import { findCodec, utf8 } from "../../globals/text/codecs.js";
import { bytesOf } from "../../globals/types.js";

/**
 * @param {string} name of the argument
 * @param {unknown} value text or bytes
 * @param {string} [encoding]
 */
export function toBytes(name, value, encoding) {
  const bytes = typeof value === "string" ? (findCodec(encoding) ?? utf8).encode(value) : bytesOf(value);
  if (!bytes) throw wrongType(name, "of type string or an instance of Buffer, TypedArray, or DataView", value);
  return bytes;
}

/**
 * @param {Uint8Array} bytes
 * @returns {Uint8Array}
 */
export const toBuffer = (bytes) => host.load("buffer").Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/**
 * Text in that encoding, or else a Buffer.
 * @param {Uint8Array} bytes
 * @param {string} [encoding]
 */
export const toOutput = (bytes, encoding) => findCodec(encoding)?.decode(bytes) ?? toBuffer(bytes);

/**
 * @param {string} name of the argument
 * @param {unknown} value bytes, and not text
 */
export function binary(name, value) {
  const bytes = bytesOf(value);
  if (!bytes) throw wrongType(name, "an instance of ArrayBuffer, Buffer, TypedArray, or DataView", value);
  return bytes;
}

/**
 * @param {string} name of the argument or property
 * @param {unknown} value
 */
export const invalidValue = (name, value) =>
  codedError(
    TypeError,
    "ERR_INVALID_ARG_VALUE",
    `The ${name.includes(".") ? "property" : "argument"} '${name}' is invalid. Received ${inspect(value)}`,
  );

export const LARGEST_COUNT = 2 ** 31 - 1;

/** @param {string} list from libcrypto */
export const namesIn = (list) => list.trim().split(" ");

/**
 * Each name once, as Node spells it, and without the object identifiers.
 * @param {string} list from libcrypto
 */
export function algorithmsIn(list) {
  const names = namesIn(list).filter((name) => !/^\d/.test(name));
  return [...new Set(names.map((name) => (/^RSA-|With/.test(name) ? name : name.toLowerCase())))].sort();
}
