// Reading a key from any of the forms that Node takes, and generating one.

import { checkInteger, checkType, codedError } from "../../globals/errors.js";
import { bytesOf } from "../../globals/types.js";
import { invalidValue, LARGEST_COUNT, namesIn } from "./bytes.js";
import { digestNamed } from "./digests.js";
import { readKey, writeKey } from "./key_formats.js";
import { keyIn, toKeyObject, wrongKeyType } from "./key_objects.js";
import { generateKey, JOSE_CURVES, publicOf, randomBytesOf, secretKey } from "./primitives/index.js";

/** @import { AsymmetricKey } from "./primitives/keys.js" */

const PLAIN_TYPES = /^(?:ed25519|ed448|x25519|x448|ml-dsa-(?:44|65|87))$/;

export const getCurves = () => namesIn(host.crypto.listCurves()).sort();

/** @param {string} name */
export function curveNamed(name) {
  const group = JOSE_CURVES.get(name) ?? name;
  if (getCurves().includes(group)) return group;
  throw codedError(TypeError, "ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name");
}

/**
 * @param {any} source a key, PEM, or options that have one as `key`
 * @param {boolean} isPrivate if not, a private key will do too
 * @returns {AsymmetricKey}
 */
export function asymmetricKey(source, isPrivate) {
  const isOptions = typeof source === "object" && source !== null && !bytesOf(source) && !keyIn(source);
  const options = isOptions ? source : { key: source };
  const key = keyIn(options.key) ?? readKey(options, isPrivate);
  if (key.type === "secret" || (isPrivate && key.type === "public")) {
    throw wrongKeyType(key.type, isPrivate ? "private" : "private or public");
  }
  return key;
}

/** @param {unknown} source */
export const createPrivateKey = (source) => toKeyObject(asymmetricKey(source, true));

/** @param {unknown} source */
export const createPublicKey = (source) => toKeyObject(publicOf(asymmetricKey(source, false)));

/**
 * @param {string} type
 * @param {Record<string, any>} options
 * @returns {OsslParameters}
 */
function parametersFor(type, options) {
  if (PLAIN_TYPES.test(type)) return {};
  if (type === "ec") {
    checkType("options.namedCurve", options.namedCurve, "string");
    return { group: curveNamed(options.namedCurve) };
  }
  if (type !== "rsa" && type !== "rsa-pss") throw invalidValue("type", type);
  const { modulusLength, publicExponent = 65_537, hashAlgorithm, mgf1HashAlgorithm = hashAlgorithm } = options;
  checkInteger("options.modulusLength", modulusLength, 0, LARGEST_COUNT);
  checkInteger("options.publicExponent", publicExponent, 0, 2 ** 32 - 1);
  const size = { bits: modulusLength, e: BigInt(publicExponent) };
  if (type === "rsa") return size;
  const [digest, mask] = [hashAlgorithm, mgf1HashAlgorithm].map((name) => (name ? digestNamed(name) : undefined));
  const { saltLength = digest?.size } = options;
  if (saltLength !== undefined) checkInteger("options.saltLength", saltLength, 0, LARGEST_COUNT);
  return { ...size, digest: digest?.name, "mgf1-digest": mask?.name, saltlen: saltLength };
}

/**
 * @param {string} type
 * @param {Record<string, any>} [options]
 */
export function generateKeyPairSync(type, options = {}) {
  checkType("type", type, "string");
  const key = generateKey(type, parametersFor(type, options));
  /** @type {(half: AsymmetricKey, name: string) => unknown} */
  const present = (half, name) =>
    options[name] ? writeKey(half, options[name], `options.${name}`) : toKeyObject(half);
  return { publicKey: present(publicOf(key), "publicKeyEncoding"), privateKey: present(key, "privateKeyEncoding") };
}

/**
 * @param {string} type
 * @param {{ length: number }} options in bits
 */
export function generateKeySync(type, { length }) {
  if (type !== "hmac" && type !== "aes") throw invalidValue("type", type);
  if (type === "aes" && ![128, 192, 256].includes(length)) throw invalidValue("options.length", length);
  checkInteger("options.length", length, 8, LARGEST_COUNT);
  return toKeyObject(secretKey(randomBytesOf(length >> 3)));
}
