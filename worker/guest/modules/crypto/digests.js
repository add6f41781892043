import { checkInteger, checkType, codedError } from "../../globals/errors.js";
import { binary, toBuffer, toBytes, toOutput } from "./bytes.js";

/** @typedef {{ update(bytes: Uint8Array): unknown, digest(): Uint8Array, clone(): State }} State */

const LARGEST_COUNT = 2 ** 31 - 1;

/** @returns {typeof import("./hashes.js")} */
const hashes = () => host.load("hashes");

export const getHashes = () => hashes().hashNames();

/** @param {string} name */
function algorithm(name) {
  checkType("algorithm", name, "string");
  const found = hashes().findHash(name);
  if (found) return found;
  throw codedError(Error, "ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${name}. There are ${getHashes().join(", ")}`);
}

class Hash {
  /** @type {State | undefined} */
  #state;

  /** @param {State} state */
  constructor(state) {
    this.#state = state;
  }

  get #unfinished() {
    if (!this.#state) throw codedError(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
    return this.#state;
  }

  /**
   * @param {unknown} data
   * @param {string} [encoding]
   */
  update(data, encoding) {
    this.#unfinished.update(toBytes("data", data, encoding));
    return this;
  }

  /** @param {string} [encoding] */
  digest(encoding) {
    const bytes = this.#unfinished.digest();
    this.#state = undefined;
    return toOutput(bytes, encoding);
  }

  copy() {
    return new Hash(this.#unfinished.clone());
  }
}

// Bundling renames a class that refers to itself.
Object.defineProperty(Hash, "name", { value: "Hash" });

class Hmac extends Hash {}

/** @param {string} name */
export const createHash = (name) => new Hash(algorithm(name).create());

/** @type {(name: string, key: unknown, options?: { encoding?: string }) => Hmac} */
export const createHmac = (name, key, options) =>
  new Hmac(hashes().hmac.create(algorithm(name), toBytes("key", key, options?.encoding)));

/** @type {(name: string, data: unknown, output?: string | { outputEncoding?: string }) => string | Uint8Array} */
export const hash = (name, data, output = "hex") =>
  createHash(name)
    .update(data)
    .digest(typeof output === "string" ? output : (output.outputEncoding ?? "hex"));

/** @type {(password: unknown, salt: unknown, iterations: number, length: number, name: string) => Uint8Array} */
export function pbkdf2Sync(password, salt, iterations, length, name) {
  checkInteger("iterations", iterations, 1, LARGEST_COUNT);
  checkInteger("keylen", length, 1, LARGEST_COUNT);
  const options = { c: iterations, dkLen: length };
  return toBuffer(hashes().pbkdf2(algorithm(name), toBytes("password", password), toBytes("salt", salt), options));
}

/** @type {(password: unknown, salt: unknown, length: number, options?: Record<string, number>) => Uint8Array} */
export function scryptSync(password, salt, length, options = {}) {
  checkInteger("keylen", length, 1, LARGEST_COUNT);
  const { cost = 16_384, blockSize = 8, parallelization = 1, N = cost, r = blockSize, p = parallelization } = options;
  const { scrypt } = host.load("rareHashes");
  return toBuffer(scrypt(toBytes("password", password), toBytes("salt", salt), { N, r, p, dkLen: length }));
}

/**
 * @param {unknown} first
 * @param {unknown} second
 */
export function timingSafeEqual(first, second) {
  const [left, right] = [binary("buf1", first), binary("buf2", second)];
  if (left.length !== right.length) {
    throw codedError(RangeError, "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", "Input buffers must have the same byte length");
  }
  return left.reduce((difference, byte, index) => difference | (byte ^ right[index]), 0) === 0;
}
