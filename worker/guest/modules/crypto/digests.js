import { checkInteger, checkType, codedError } from "../../globals/errors.js";
import { binary, LARGEST_COUNT, algorithmsIn, toBytes, toOutput } from "./bytes.js";
import { secretBytes } from "./key_objects.js";
import { LazyTransform } from "./lazy_transform.js";
import { digestOf, findDigest, finishHash, finishHmac } from "./primitives/index.js";

/** @import { Done } from "./lazy_transform.js" */
/** @import { Digest } from "./primitives/digests.js" */

const natives = host.crypto;

export const getHashes = () => algorithmsIn(natives.listDigests()).filter(findDigest);

/**
 * @param {string} name
 * @param {string} [argument]
 */
export function digestNamed(name, argument = "algorithm") {
  checkType(argument, name, "string");
  const found = findDigest(name);
  if (found) return found;
  throw codedError(TypeError, "ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${name}`);
}

/**
 * @param {string} name
 * @param {{ outputLength?: number }} [options]
 * @returns {[Digest, size: number]}
 */
function hashNamed(name, options) {
  checkType("algorithm", name, "string");
  const digest = findDigest(name);
  if (!digest) throw new Error(`Digest method ${name} is not supported: crypto.getHashes() lists those that are`);
  const size = options?.outputLength ?? (digest.size || (digest.name.endsWith("128") ? 16 : 32));
  checkInteger("options.outputLength", size, 0, LARGEST_COUNT);
  if (size === digest.size || digest.isExtendable) return [digest, size];
  const message = `Output length ${size} is invalid for ${name}, which does not support XOF`;
  throw codedError(Error, "ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH", message);
}

const finalized = () => codedError(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");

export class Hash extends LazyTransform {
  #name;
  #size;
  /** @type {HashHandle} */
  #handle;
  /** @type {Bytes | undefined} */
  #result;
  #isFinalized = false;

  /**
   * @param {string | Hash} algorithm or a hash to copy
   * @param {{ outputLength?: number }} [options]
   */
  constructor(algorithm, options) {
    super(options);
    const isCopy = algorithm instanceof Hash;
    const [digest, size] = hashNamed(isCopy ? algorithm.#name : algorithm, options);
    /** @type {string} */
    this.#name = digest.name;
    this.#size = size;
    this.#handle = isCopy ? natives.copyHash(algorithm.#unfinished) : natives.openHash(digest.name);
  }

  get #unfinished() {
    if (this.#result) throw finalized();
    return this.#handle;
  }

  // The end of a stream leaves `digest` one more call.
  #finish() {
    return (this.#result ??= finishHash(this.#handle, this.#size));
  }

  /**
   * @param {unknown} data
   * @param {string} [encoding]
   */
  update(data, encoding) {
    natives.updateHash(this.#unfinished, toBytes("data", data, encoding));
    return this;
  }

  /** @param {string} [encoding] */
  digest(encoding) {
    if (this.#isFinalized) throw finalized();
    this.#isFinalized = true;
    return toOutput(this.#finish(), encoding);
  }

  /** @param {{ outputLength?: number }} [options] */
  copy(options) {
    return new Hash(this, options);
  }

  /** @type {(chunk: unknown, encoding: string, done: Done) => void} */
  _transform(chunk, encoding, done) {
    this.update(chunk, encoding);
    done();
  }

  /** @param {Done} done */
  _flush(done) {
    done(null, toOutput(this.#finish().slice()));
  }
}

export class Hmac extends LazyTransform {
  #size;
  /** @type {HmacHandle | undefined} */
  #handle;

  /**
   * @param {string} algorithm
   * @param {unknown} key
   * @param {{ encoding?: string }} [options]
   */
  constructor(algorithm, key, options) {
    super(options);
    const digest = digestNamed(algorithm, "hmac");
    this.#size = digest.size;
    this.#handle = natives.openHmac({ digest: digest.name }, secretBytes("key", key, options?.encoding));
  }

  /**
   * @param {unknown} data
   * @param {string} [encoding]
   */
  update(data, encoding) {
    if (!this.#handle) throw finalized();
    natives.updateHmac(this.#handle, toBytes("data", data, encoding));
    return this;
  }

  /** @param {string} [encoding] */
  digest(encoding) {
    const bytes = this.#handle ? finishHmac(this.#handle, this.#size) : new Uint8Array(0);
    this.#handle = undefined;
    return toOutput(bytes, encoding);
  }

  /** @type {(chunk: unknown, encoding: string, done: Done) => void} */
  _transform(chunk, encoding, done) {
    this.update(chunk, encoding);
    done();
  }

  /** @param {Done} done */
  _flush(done) {
    done(null, this.digest());
  }
}

/**
 * @param {string} name
 * @param {unknown} data
 * @param {string | { outputEncoding?: string, outputLength?: number }} [output]
 */
export function hash(name, data, output = "hex") {
  const options = typeof output === "string" ? { outputEncoding: output } : output;
  const [digest, size] = hashNamed(name, options);
  return toOutput(digestOf(digest, toBytes("data", data), size), options.outputEncoding ?? "hex");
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
  return natives.areEqual(left, right);
}
