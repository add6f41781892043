import { toBigInt } from "./numbers.js";

/** @typedef {{ type: "secret", bytes: Bytes }} SecretKey */
/**
 * `kind` is Node's asymmetricKeyType. A public key may share the handle of its private one.
 * @typedef {{ type: "public" | "private", kind: string, handle: KeyHandle }} AsymmetricKey
 */
/** @typedef {SecretKey | AsymmetricKey} Key */

const natives = host.crypto;

/** libcrypto's name for each curve that a JWK can have. */
export const JOSE_CURVES = new Map([
  ["P-256", "prime256v1"],
  ["P-384", "secp384r1"],
  ["P-521", "secp521r1"],
  ["secp256k1", "secp256k1"],
]);

/** @type {(bytes: Uint8Array) => SecretKey} */
export const secretKey = (bytes) => ({ type: "secret", bytes: new Uint8Array(bytes) });

/** @type {(handle: KeyHandle, isPrivate: boolean) => AsymmetricKey} */
const keyOf = (handle, isPrivate) => ({
  type: isPrivate ? "private" : "public",
  kind: natives.keyType(handle).toLowerCase(),
  handle,
});

/** @type {(key: AsymmetricKey) => AsymmetricKey} */
export const publicOf = (key) => ({ ...key, type: "public" });

/** @type {(kind: string, parameters?: OsslParameters) => AsymmetricKey} */
export const generateKey = (kind, parameters = {}) => keyOf(natives.generateKey(kind, parameters), true);

/** @type {(kind: string, parts: OsslParameters, isPrivate: boolean) => AsymmetricKey} */
export const assembleKey = (kind, parts, isPrivate) => keyOf(natives.assembleKey(kind, parts, isPrivate), isPrivate);

/** @param {AsymmetricKey} key */
export const partsOf = (key) => natives.keyParts(key.handle, key.type === "private");

/** @type {(key: AsymmetricKey) => string} */
export const curveOf = (key) => natives.keyParts(key.handle, false).group;

/**
 * Throws for a point that is not on the curve, and for a number that is out of range.
 * @param {string} group
 * @param {Uint8Array} bytes a point, or else the private number
 * @param {boolean} isPrivate
 */
export function curveKey(group, bytes, isPrivate) {
  const pub = natives.curvePoint(group, bytes, isPrivate, false);
  return assembleKey("ec", { group, pub, priv: isPrivate ? toBigInt(bytes) : undefined }, isPrivate);
}

/** @type {(input: Uint8Array, kind: string, passphrase?: Uint8Array) => AsymmetricKey} */
export const decodeKey = (input, kind, passphrase) =>
  keyOf(natives.decodeKey(input, kind, passphrase), !/public|spki|certificate/.test(kind));

/** @type {Record<string, string>} */
const STRUCTURES = {
  spki: "SubjectPublicKeyInfo",
  pkcs8: "PrivateKeyInfo",
  pkcs1: "type-specific",
  sec1: "type-specific",
};

/** @type {(key: AsymmetricKey, format: string, type: string, cipher?: string, passphrase?: Uint8Array) => Bytes} */
export const encodeKey = (key, format, type, cipher, passphrase) =>
  natives.encodeKey(key.handle, key.type === "private", format, STRUCTURES[type], cipher, passphrase);
