// Generating, importing and exporting keys, by the rules that all algorithms share.

import * as primitives from "../../modules/crypto/primitives/index.js";
import { DOMException } from "../dom_exception.js";
import { toDictionary, toEnumeration, toSequence } from "../webidl.js";
import { newCryptoKey } from "./crypto_key.js";
import { dataError, invalidAccess, notSupported, syntaxError } from "./parameters.js";

/** @import { Algorithm } from "./parameters.js" */
/** @import { KeyState } from "./crypto_key.js" */
/** @typedef {{ algorithm: Algorithm, parameters: any }} Normalized */

const { decodeKey, encodeKey, fromJwk, partsOf, publicOf, toJwk } = primitives;

const FORMATS = ["raw", "raw-public", "raw-secret", "raw-seed", "raw-private", "pkcs8", "spki", "jwk"];
const USAGES = ["encrypt", "decrypt", "sign", "verify", "deriveKey", "deriveBits", "wrapKey", "unwrapKey"];
const KEM_USAGES = ["encapsulateBits", "decapsulateBits", "encapsulateKey", "decapsulateKey"];
const JWK_TEXTS = "alg crv d dp dq e k kty n p q qi use x y".split(" ");

/** @param {unknown} value */
export const toFormat = (value) => toEnumeration("format", value, FORMATS);

/** @param {unknown} value */
export function toUsages(value) {
  const all = [...USAGES, ...KEM_USAGES];
  const given = toSequence("keyUsages", value, (usage) => toEnumeration("keyUsages", usage, all));
  return all.filter((usage) => given.includes(usage));
}

/** @param {unknown} value */
export function toJsonWebKey(value) {
  const source = toDictionary("keyData", value);
  /** @type {Record<string, any>} */
  const jwk = Object.create(null);
  for (const name of JWK_TEXTS) if (source[name] !== undefined) jwk[name] = `${source[name]}`;
  if (source.ext !== undefined) jwk.ext = !!source.ext;
  if (source.key_ops !== undefined) jwk.key_ops = toSequence("key_ops", source.key_ops, (usage) => `${usage}`);
  return jwk;
}

/**
 * Gives libcrypto's refusal the name that the standard has for it. A lack of memory stays what it is.
 * @template T
 * @param {"DataError" | "OperationError"} name
 * @param {() => T} action
 */
export function failingAs(name, action) {
  try {
    return action();
  } catch (cause) {
    if (cause instanceof DOMException || cause instanceof RangeError) throw cause;
    const message = name === "DataError" ? "Invalid keyData" : "The operation failed for an operation-specific reason";
    throw new DOMException(message, { name, cause });
  }
}

/** @type {(algorithm: Algorithm, usages: string[], allowed?: string[]) => void} */
function checkUsages({ name }, usages, allowed = []) {
  const stray = usages.find((usage) => !allowed.includes(usage));
  if (stray) throw syntaxError(`Unsupported key usage for this ${name} key: ${stray}`);
}

/** @type {(normalized: Normalized, key: any, extractable: boolean, usages: string[]) => KeyState} */
const stateOf = ({ algorithm, parameters }, key, extractable, usages) => ({
  key,
  algorithm: { name: algorithm.name, ...algorithm.describe?.(parameters, key) },
  extractable,
  usages,
});

/** @param {KeyState} state */
function usable(state) {
  const { type } = state.key;
  if (type !== "public" && state.usages.length === 0) throw syntaxError(`Usages cannot be empty for a ${type} key.`);
  return newCryptoKey(state);
}

/** @type {(normalized: Normalized, extractable: boolean, usages: string[]) => object} */
export function generateKey(normalized, extractable, usages) {
  const { algorithm, parameters } = normalized;
  checkUsages(algorithm, usages, Object.values(algorithm.usages).flat());
  const key = failingAs("OperationError", () => algorithm.generate?.(parameters));
  /** @type {(half: any, isExtractable: boolean) => object} */
  const present = (half, isExtractable) => {
    const own = usages.filter((usage) => algorithm.usages[half.type].includes(usage));
    return usable(stateOf(normalized, half, isExtractable, own));
  };
  if (key.type === "secret") return present(key, extractable);
  return { publicKey: present(publicOf(key), true), privateKey: present(key, extractable) };
}

/** @type {(algorithm: Algorithm, jwk: Record<string, any>, state: KeyState) => void} */
function checkJwk(algorithm, { use, key_ops: operations, ext, alg }, { usages, extractable, algorithm: described }) {
  const purpose = "sign" in algorithm.members ? "sig" : "enc";
  if (usages.length > 0 && use !== undefined && use !== purpose) throw dataError('Invalid JWK "use" Parameter');
  if (operations && new Set(operations).size < operations.length) throw dataError("Duplicate key operation");
  if (operations && !usages.every((usage) => operations.includes(usage)))
    throw dataError("Key operations and usage mismatch");
  if (ext === false && extractable) throw dataError('JWK "ext" Parameter and extractable mismatch');
  const names = algorithm.jwkNames?.(described) ?? [];
  if (alg !== undefined && names.length > 0 && !names.includes(alg)) {
    throw dataError('JWK "alg" does not match the requested algorithm');
  }
}

/**
 * @param {Normalized} normalized
 * @param {string} type of the key that `read` should give
 * @param {() => any} read
 * @param {boolean} extractable
 * @param {string[]} usages
 */
function adopt(normalized, type, read, extractable, usages) {
  const { algorithm, parameters } = normalized;
  checkUsages(algorithm, usages, algorithm.usages[type]);
  if (extractable && !algorithm.generate) throw syntaxError(`${algorithm.name} keys are not extractable`);
  const key = failingAs("DataError", () => {
    const found = read();
    if (found.type !== type || !(type in algorithm.usages)) throw dataError("Invalid key type");
    return algorithm.adopt?.(parameters, found) ?? found;
  });
  return stateOf(normalized, key, extractable, usages);
}

/** @type {(normalized: Normalized, key: any, extractable: boolean, usages: string[]) => object} */
export const adoptKey = (normalized, key, extractable, usages) =>
  usable(adopt(normalized, key.type, () => key, extractable, usages));

/** @type {(format: string, data: any, normalized: Normalized, extractable: boolean, usages: string[]) => object} */
export function importKey(format, data, normalized, extractable, usages) {
  const { algorithm, parameters } = normalized;
  if (!algorithm.formats.includes(format))
    throw notSupported(`Unable to import ${algorithm.name} using ${format} format`);
  const isPrivate = format === "pkcs8" || (format === "jwk" && data.d !== undefined);
  const type = "secret" in algorithm.usages ? "secret" : isPrivate ? "private" : "public";
  const read = () => {
    if (format === "jwk") return fromJwk(data, isPrivate);
    return format.startsWith("raw") ? algorithm.fromRaw?.(parameters, data) : decodeKey(data, format);
  };
  const state = adopt(normalized, type, read, extractable, usages);
  if (format === "jwk") checkJwk(algorithm, data, state);
  return usable(state);
}

/** @type {(format: string, algorithm: Algorithm, state: KeyState) => Record<string, any> | Bytes} */
export function exportKey(format, algorithm, state) {
  const { key, extractable, usages } = state;
  if (!algorithm.generate) throw notSupported(`${algorithm.name} key export is not supported`);
  if (!extractable) throw invalidAccess("key is not extractable");
  const refusal = `Unable to export ${algorithm.name} ${key.type} key using ${format} format`;
  if (!algorithm.formats.includes(format)) throw notSupported(refusal);
  if (format === "jwk") {
    const alg = algorithm.jwkNames?.(state.algorithm)[0];
    return { key_ops: [...usages], ext: extractable, ...(alg && { alg }), ...toJwk(key) };
  }
  if (key.type === "secret") return key.bytes.slice();
  if (key.type !== (format === "pkcs8" ? "private" : "public")) throw invalidAccess(refusal);
  return format.startsWith("raw") ? partsOf(key).pub : encodeKey(key, "der", format);
}
