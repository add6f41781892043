// The members of an algorithm's dictionary. Each converter takes a member's name and its value.

import { findDigest } from "../../modules/crypto/primitives/index.js";
import { codedError, domError, wrongType } from "../errors.js";
import { types } from "../types.js";
import { isObject, toBufferSource, toUnsigned } from "../webidl.js";
import { cryptoKeyState } from "./crypto_key.js";

/** @import { Digest } from "../../modules/crypto/primitives/digests.js" */
/** @typedef {(name: string, value: any) => any} Converter */
/** @typedef {Record<string, Converter>} Members a name that ends in "?" is optional */

/**
 * One of crypto.subtle's algorithms. Its methods take the dictionary that `members` describes for them.
 * @typedef {object} Algorithm
 * @property {string} name
 * @property {Record<string, Members>} members for each operation that it has
 * @property {Record<string, string[]>} usages for each type of key that it has
 * @property {string[]} formats
 * @property {(parameters: any) => any} [generate] a secret or a private key
 * @property {(parameters: any, bytes: Uint8Array) => any} [fromRaw]
 * @property {(parameters: any, key: any) => any} [adopt] checks an imported key, and gives the one to keep
 * @property {(parameters: any, key: any) => object} [describe] the members of `key.algorithm` besides the name
 * @property {(algorithm: any) => (string | undefined)[]} [jwkNames] what `alg` may be; the first is exported
 * @property {(parameters: any) => number | null} [keyLength] in bits, for deriveKey
 * @property {(parameters: any, key: KeyState, data: Uint8Array) => Bytes} [sign]
 * @property {(parameters: any, key: KeyState, data: Uint8Array, signature: Uint8Array) => boolean} [verify]
 * @property {(parameters: any, key: KeyState, data: Uint8Array, encrypts: boolean) => ArrayBuffer} [crypt]
 * @property {(parameters: any, key: KeyState, bits: number | null) => Bytes} [derive]
 */
/** @import { KeyState } from "./crypto_key.js" */

const HASHES = ["SHA-1", "SHA-256", "SHA-384", "SHA-512", "SHA3-256", "SHA3-384", "SHA3-512"];

/** @type {(name: string) => (message: string) => Error} */
const errorNamed = (name) => (message) => domError(message, name);
export const dataError = errorNamed("DataError");
export const invalidAccess = errorNamed("InvalidAccessError");
export const notSupported = errorNamed("NotSupportedError");
export const operationError = errorNamed("OperationError");
export const syntaxError = errorNamed("SyntaxError");

/** @param {string} member */
export const missingMember = (member) =>
  codedError(TypeError, "ERR_MISSING_OPTION", `The algorithm needs the member "${member}"`);

/**
 * In upper case.
 * @param {any} identifier a name, or a dictionary that has one
 */
export function nameOf(identifier) {
  const name = isObject(identifier) ? Reflect.get(identifier, "name") : `${identifier}`;
  if (name === undefined) throw missingMember("name");
  return `${name}`.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
}

/** @param {{ name: string }} hash */
export const digestFor = (hash) => /** @type {Digest} */ (findDigest(hash.name));

/** @type {Converter} */
export function hash(_member, value) {
  const name = nameOf(value);
  if (!HASHES.includes(name)) throw notSupported("Unrecognized algorithm name");
  return { name };
}

/** @type {Converter} */
export const bytes = (member, value) => new Uint8Array(toBufferSource(member, value));

/** @type {Converter} */
export function bigInteger(member, value) {
  if (!types.isUint8Array(value)) throw wrongType(member, "an instance of Uint8Array", value);
  return bytes(member, value);
}

/** @type {Converter} */
export const text = (_member, value) => `${value}`;

/** @type {(bits: number) => Converter} */
export const unsigned = (bits) => (member, value) => toUnsigned(member, value, bits);

/** @type {(member: string, value: unknown) => KeyState} */
export function cryptoKey(member, value) {
  const state = cryptoKeyState(value);
  if (!state) throw wrongType(member, "an instance of CryptoKey", value);
  return state;
}

/**
 * The first `bits` of `source`, with the rest of the last byte cleared.
 * @param {Uint8Array} source
 * @param {number} bits
 */
export function leadingBits(source, bits) {
  const kept = new Uint8Array(source.subarray(0, Math.ceil(bits / 8)));
  if (bits % 8 > 0) kept[kept.length - 1] &= 0xff00 >> (bits % 8);
  return kept;
}
