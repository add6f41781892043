// https://w3c.github.io/webcrypto/. Each operation is done at once, and its promise is already settled.

import { digestOf } from "../../modules/crypto/primitives/index.js";
import { wrongType } from "../errors.js";
import { utf8 } from "../text/codecs.js";
import { bytesOf } from "../types.js";
import { checkArguments, checkPermit, defineInterface, isObject, toBufferSource, toUnsigned } from "../webidl.js";
import { ASYMMETRIC } from "./asymmetric.js";
import { adoptKey, exportKey, failingAs, generateKey, importKey, toFormat, toJsonWebKey, toUsages } from "./keys.js";
import { cryptoKey, digestFor, hash, invalidAccess, missingMember, nameOf, notSupported } from "./parameters.js";
import { SYMMETRIC } from "./symmetric.js";

/** @import { KeyState } from "./crypto_key.js" */
/** @import { Normalized } from "./keys.js" */
/** @import { Algorithm } from "./parameters.js" */

const ALGORITHMS = new Map([...SYMMETRIC, ...ASYMMETRIC].map((algorithm) => [algorithm.name.toUpperCase(), algorithm]));

/**
 * @param {unknown} identifier
 * @param {string[]} operations of which the algorithm must have one
 * @returns {Normalized}
 */
function normalize(identifier, ...operations) {
  const algorithm = ALGORITHMS.get(nameOf(identifier));
  const members = operations.map((operation) => algorithm?.members[operation]).find(Boolean);
  if (!algorithm || !members) throw notSupported("Unrecognized algorithm name");
  /** @type {Record<string, unknown>} */
  const parameters = Object.create(null);
  for (const [spelling, convert] of Object.entries(members)) {
    const name = spelling.replace("?", "");
    const value = isObject(identifier) ? Reflect.get(identifier, name) : undefined;
    if (value !== undefined) parameters[name] = convert(`algorithm.${name}`, value);
    else if (name === spelling) throw missingMember(name);
  }
  return { algorithm, parameters };
}

/**
 * Has the algorithm use a key, if the key is for that.
 * @param {"sign" | "verify" | "crypt" | "derive"} method
 * @param {Normalized} normalized
 * @param {KeyState} key
 * @param {string} usage
 * @param {() => unknown[]} rest of the method's arguments
 */
function use(method, { algorithm, parameters }, key, usage, rest) {
  if (key.algorithm.name !== algorithm.name) throw invalidAccess("Key algorithm mismatch");
  if (!key.usages.includes(usage)) throw invalidAccess(`Unable to use this key to ${usage}`);
  const values = rest();
  return failingAs("OperationError", () => /** @type {Function} */ (algorithm[method])(parameters, key, ...values));
}

/** @type {(format: string, key: KeyState) => any} */
const exported = (format, key) =>
  exportKey(format, /** @type {Algorithm} */ (ALGORITHMS.get(nameOf(key.algorithm))), key);

/** @type {(key: unknown, algorithm: unknown, extractable: unknown, usages: unknown) => object} */
export const importKeyMaterial = (key, algorithm, extractable, usages) =>
  adoptKey(normalize(algorithm, "importKey"), key, !!extractable, toUsages(usages));

export class SubtleCrypto {
  /** @param {symbol} [permit] */
  constructor(permit = undefined) {
    checkPermit(permit);
  }

  /** @type {(count: number, names: string) => void} */
  #expect(count, names) {
    checkArguments(count, ...names.split(" "));
  }

  /** @type {(algorithm: unknown, key: unknown, data: unknown) => Promise<ArrayBuffer>} */
  async encrypt(algorithm, key, data) {
    this.#expect(arguments.length, "algorithm key data");
    const [state, input] = [cryptoKey("key", key), toBufferSource("data", data)];
    return use("crypt", normalize(algorithm, "encrypt"), state, "encrypt", () => [input, true]);
  }

  /** @type {(algorithm: unknown, key: unknown, data: unknown) => Promise<ArrayBuffer>} */
  async decrypt(algorithm, key, data) {
    this.#expect(arguments.length, "algorithm key data");
    const [state, input] = [cryptoKey("key", key), toBufferSource("data", data)];
    return use("crypt", normalize(algorithm, "decrypt"), state, "decrypt", () => [input, false]);
  }

  /** @type {(algorithm: unknown, key: unknown, data: unknown) => Promise<ArrayBuffer>} */
  async sign(algorithm, key, data) {
    this.#expect(arguments.length, "algorithm key data");
    const [state, input] = [cryptoKey("key", key), toBufferSource("data", data)];
    return use("sign", normalize(algorithm, "sign"), state, "sign", () => [input]).buffer;
  }

  /** @type {(algorithm: unknown, key: unknown, signature: unknown, data: unknown) => Promise<boolean>} */
  async verify(algorithm, key, signature, data) {
    this.#expect(arguments.length, "algorithm key signature data");
    const state = cryptoKey("key", key);
    const [claimed, input] = [toBufferSource("signature", signature), toBufferSource("data", data)];
    return use("verify", normalize(algorithm, "verify"), state, "verify", () => [input, claimed]);
  }

  /** @type {(algorithm: unknown, data: unknown) => Promise<ArrayBuffer>} */
  async digest(algorithm, data) {
    this.#expect(arguments.length, "algorithm data");
    const input = toBufferSource("data", data);
    return digestOf(digestFor(hash("algorithm", algorithm)), input).buffer;
  }

  /** @type {(algorithm: unknown, extractable: unknown, keyUsages: unknown) => Promise<object>} */
  async generateKey(algorithm, extractable, keyUsages) {
    this.#expect(arguments.length, "algorithm extractable keyUsages");
    const usages = toUsages(keyUsages);
    return generateKey(normalize(algorithm, "generateKey"), !!extractable, usages);
  }

  /** @type {(algorithm: unknown, baseKey: unknown, type: unknown, extractable: unknown, usages: unknown) => Promise<object>} */
  async deriveKey(algorithm, baseKey, derivedKeyType, extractable, keyUsages) {
    this.#expect(arguments.length, "algorithm baseKey derivedKeyType extractable keyUsages");
    const [state, usages] = [cryptoKey("baseKey", baseKey), toUsages(keyUsages)];
    const derivation = normalize(algorithm, "deriveBits");
    const [target, size] = [normalize(derivedKeyType, "importKey"), normalize(derivedKeyType, "keyLength")];
    const secret = use("derive", derivation, state, "deriveKey", () => [size.algorithm.keyLength?.(size.parameters)]);
    return importKey("raw", secret, target, !!extractable, usages);
  }

  /** @type {(algorithm: unknown, baseKey: unknown, length?: unknown) => Promise<ArrayBuffer>} */
  async deriveBits(algorithm, baseKey, length = null) {
    this.#expect(arguments.length, "algorithm baseKey");
    const [state, bits] = [cryptoKey("baseKey", baseKey), length === null ? null : toUnsigned("length", length, 32)];
    return use("derive", normalize(algorithm, "deriveBits"), state, "deriveBits", () => [bits]).buffer;
  }

  /** @type {(format: unknown, keyData: unknown, algorithm: unknown, extractable: unknown, usages: unknown) => Promise<object>} */
  async importKey(format, keyData, algorithm, extractable, keyUsages) {
    this.#expect(arguments.length, "format keyData algorithm extractable keyUsages");
    const form = toFormat(format);
    if (form === "jwk" && bytesOf(keyData)) throw wrongType("keyData", "a JSON Web Key", keyData);
    const data = form === "jwk" ? toJsonWebKey(keyData) : toBufferSource("keyData", keyData);
    const usages = toUsages(keyUsages);
    return importKey(form, data, normalize(algorithm, "importKey"), !!extractable, usages);
  }

  /** @type {(format: unknown, key: unknown) => Promise<object>} */
  async exportKey(format, key) {
    this.#expect(arguments.length, "format key");
    const form = toFormat(format);
    const result = exported(form, cryptoKey("key", key));
    return form === "jwk" ? result : result.buffer;
  }

  /** @type {(format: unknown, key: unknown, wrappingKey: unknown, algorithm: unknown) => Promise<ArrayBuffer>} */
  async wrapKey(format, key, wrappingKey, algorithm) {
    this.#expect(arguments.length, "format key wrappingKey wrapAlgorithm");
    const [form, state, wrapper] = [toFormat(format), cryptoKey("key", key), cryptoKey("wrappingKey", wrappingKey)];
    return use("crypt", normalize(algorithm, "wrapKey", "encrypt"), wrapper, "wrapKey", () => {
      if (form !== "jwk") return [exported(form, state), true];
      const json = JSON.stringify(exported(form, state));
      // AES-KW takes whole blocks, and JSON may end in spaces.
      return [utf8.encode(wrapper.algorithm.name === "AES-KW" ? json.padEnd((json.length + 7) & ~7) : json), true];
    });
  }

  /** @type {(...values: unknown[]) => Promise<object>} */
  async unwrapKey(format, wrappedKey, unwrappingKey, algorithm, keyAlgorithm, extractable, keyUsages) {
    this.#expect(
      arguments.length,
      "format wrappedKey unwrappingKey unwrapAlgorithm unwrappedKeyAlgorithm extractable keyUsages",
    );
    const [form, input] = [toFormat(format), toBufferSource("wrappedKey", wrappedKey)];
    const [wrapper, usages] = [cryptoKey("unwrappingKey", unwrappingKey), toUsages(keyUsages)];
    const [unwrapping, target] = [normalize(algorithm, "unwrapKey", "decrypt"), normalize(keyAlgorithm, "importKey")];
    const bytes = new Uint8Array(use("crypt", unwrapping, wrapper, "unwrapKey", () => [input, false]));
    const data = form === "jwk" ? failingAs("DataError", () => toJsonWebKey(JSON.parse(utf8.decode(bytes)))) : bytes;
    return importKey(form, data, target, !!extractable, usages);
  }
}

defineInterface(SubtleCrypto, "SubtleCrypto");
