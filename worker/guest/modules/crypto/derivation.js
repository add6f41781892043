import { checkInteger, codedError, outOfRange } from "../../globals/errors.js";
import { invalidValue, LARGEST_COUNT, toBuffer, toBytes } from "./bytes.js";
import { digestNamed } from "./digests.js";
import { secretBytes } from "./key_objects.js";
import { hkdf, pbkdf2 } from "./primitives/index.js";

const natives = host.crypto;

/** @type {(password: unknown, salt: unknown, iterations: number, length: number, name: string) => Uint8Array} */
export function pbkdf2Sync(password, salt, iterations, length, name) {
  const digest = digestNamed(name, "digest");
  checkInteger("iterations", iterations, 1, LARGEST_COUNT);
  checkInteger("keylen", length, 0, LARGEST_COUNT);
  return toBuffer(pbkdf2(digest, toBytes("password", password), toBytes("salt", salt), iterations, length));
}

/** @type {(name: string, key: unknown, salt: unknown, info: unknown, length: number) => ArrayBuffer} */
export function hkdfSync(name, key, salt, info, length) {
  const digest = digestNamed(name, "digest");
  const context = toBytes("info", info);
  checkInteger("length", length, 0, LARGEST_COUNT);
  if (context.length > 1024) throw outOfRange("info", "must not contain more than 1024 bytes", context.length);
  if (length > 255 * digest.size) throw codedError(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
  return hkdf(digest, secretBytes("ikm", key), toBytes("salt", salt), context, length).buffer;
}

/** @type {(password: unknown, salt: unknown, length: number, options?: Record<string, number>) => Uint8Array} */
export function scryptSync(password, salt, length, options = {}) {
  checkInteger("keylen", length, 0, LARGEST_COUNT);
  const { cost, blockSize, parallelization, N = cost, r = blockSize, p = parallelization, maxmem } = options;
  const costs = { n: N || 16_384, r: r || 8, p: p || 1, maxmem_bytes: maxmem || 32 << 20 };
  for (const [name, value] of Object.entries(costs)) checkInteger(name, value, 0, Number.MAX_SAFE_INTEGER);
  const parameters = { pass: toBytes("password", password), salt: toBytes("salt", salt), ...costs };
  const output = new Uint8Array(length);
  try {
    natives.deriveBytes("SCRYPT", parameters, output);
  } catch (/** @type {any} */ error) {
    throw codedError(RangeError, "ERR_CRYPTO_INVALID_SCRYPT_PARAMS", `Invalid scrypt params: ${error.message}`);
  }
  return toBuffer(output);
}

/** @type {(algorithm: string, options: Record<string, any>) => Uint8Array} */
export function argon2Sync(
  algorithm,
  { message, nonce, parallelism, tagLength, memory, passes, secret, associatedData },
) {
  if (!["argon2d", "argon2i", "argon2id"].includes(algorithm)) throw invalidValue("algorithm", algorithm);
  checkInteger("parameters.parallelism", parallelism, 1, 2 ** 24 - 1);
  checkInteger("parameters.tagLength", tagLength, 4, 2 ** 32 - 1);
  checkInteger("parameters.memory", memory, 8 * parallelism, 2 ** 32 - 1);
  checkInteger("parameters.passes", passes, 1, 2 ** 32 - 1);
  const parameters = {
    pass: toBytes("parameters.message", message),
    salt: toBytes("parameters.nonce", nonce),
    secret: secret === undefined ? undefined : toBytes("parameters.secret", secret),
    ad: associatedData === undefined ? undefined : toBytes("parameters.associatedData", associatedData),
  };
  const output = new Uint8Array(tagLength);
  natives.deriveBytes(algorithm, { ...parameters, lanes: parallelism, memcost: memory, iter: passes }, output);
  return toBuffer(output);
}
