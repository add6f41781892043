import { checkInteger, checkType, codedError } from "../../globals/errors.js";
import { codecFor } from "../../globals/text/codecs.js";
import { invalidValue, LARGEST_COUNT, algorithmsIn, toBuffer, toBytes } from "./bytes.js";
import { secretBytes } from "./key_objects.js";
import { LazyTransform } from "./lazy_transform.js";
import { findCipher, updateCipher } from "./primitives/index.js";

/** @import { Done } from "./lazy_transform.js" */
/** @import { Cipher } from "./primitives/ciphers.js" */
/** @typedef {{ authTagLength?: number, encoding?: string }} Options */

const natives = host.crypto;
const GCM_TAG_LENGTHS = [4, 8, 12, 13, 14, 15, 16];

export const getCiphers = () => algorithmsIn(natives.listCiphers()).filter(findCipher);

/** @param {string} wanted */
export function getCipherInfo(wanted) {
  checkType("nameOrNid", wanted, "string");
  const cipher = findCipher(wanted);
  if (!cipher) return undefined;
  const { mode, name, nid, blockSize, ivLength, keyLength } = cipher;
  return { mode, name, nid, ...(mode !== "stream" && { blockSize }), ...(ivLength > 0 && { ivLength }), keyLength };
}

/** @param {string} operation */
const invalidState = (operation) =>
  codedError(Error, "ERR_CRYPTO_INVALID_STATE", `Invalid state for operation ${operation}`);

/** @param {number} length */
const invalidTag = (length) =>
  codedError(TypeError, "ERR_CRYPTO_INVALID_AUTH_TAG", `Invalid authentication tag length: ${length}`);

/** @type {(cipher: Cipher, length: number) => boolean} */
function takesIv({ mode, ivLength, isAuthenticated }, length) {
  if (!isAuthenticated) return length === ivLength;
  if (mode === "ccm") return length >= 7 && length <= 13;
  return mode === "gcm" || mode === "ocb" ? length >= 1 && length <= (mode === "gcm" ? 128 : 15) : length === ivLength;
}

/** @type {(cipher: Cipher, length: number | undefined) => number} */
function tagLengthFor({ name, mode, isAuthenticated }, length) {
  if (!isAuthenticated) return 0;
  if (length === undefined && (mode === "ccm" || mode === "ocb")) {
    throw codedError(TypeError, "ERR_CRYPTO_INVALID_AUTH_TAG", `authTagLength required for ${name}`);
  }
  if (length === undefined) return 16;
  if (length >>> 0 !== length) throw invalidValue("options.authTagLength", length);
  if (mode === "gcm" ? !GCM_TAG_LENGTHS.includes(length) : length < 1 || length > 16) throw invalidTag(length);
  return length;
}

/**
 * How much of `bytes` is whole characters of the encoding, or whole groups of base64.
 * @param {Uint8Array} bytes
 * @param {ReturnType<typeof codecFor>} codec
 */
function wholeLength(bytes, codec) {
  const { length } = bytes;
  if (codec === codecFor("base64") || codec === codecFor("base64url")) return length - (length % 3);
  if (codec === codecFor("utf16le")) return length - (length % 2);
  if (codec !== codecFor("utf8")) return length;
  const lead = bytes.findLastIndex((byte, index) => (byte & 0xc0) !== 0x80 || index < length - 3);
  return lead >= 0 && Math.clz32(~bytes[lead] << 24) > length - lead ? lead : length;
}

class CipherStream extends LazyTransform {
  #cipher;
  #encrypts;
  #tagLength;
  /** @type {CipherHandle | undefined} */
  #handle;
  /** @type {Uint8Array | undefined} */
  #tag;
  #isRefused = false;
  /** @type {ReturnType<typeof codecFor> | undefined} */
  #codec;
  /** The start of a character, which the next output completes. */
  #held = new Uint8Array(0);

  /**
   * @param {boolean} encrypts
   * @param {string} name
   * @param {unknown} key
   * @param {unknown} iv
   * @param {Options} [options]
   */
  constructor(encrypts, name, key, iv, options) {
    super(options);
    checkType("cipher", name, "string");
    const secret = secretBytes("key", key, options?.encoding);
    const vector = iv === null ? new Uint8Array(0) : toBytes("iv", iv);
    const cipher = findCipher(name);
    if (!cipher) throw codedError(Error, "ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
    if (!takesIv(cipher, vector.length)) {
      throw codedError(TypeError, "ERR_CRYPTO_INVALID_IV", "Invalid initialization vector");
    }
    this.#tagLength = tagLengthFor(cipher, options?.authTagLength);
    if (secret.length !== cipher.keyLength) {
      throw codedError(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
    }
    this.#cipher = cipher;
    this.#encrypts = encrypts;
    this.#handle = natives.openCipher(cipher.name, encrypts, secret, vector, this.#tagLength);
  }

  /** @type {(bytes: Uint8Array, encoding: string | undefined, isLast: boolean) => string | Uint8Array} */
  #output(bytes, encoding, isLast) {
    if (!encoding || encoding === "buffer") return toBuffer(bytes);
    const codec = codecFor(encoding);
    if ((this.#codec ??= codec) !== codec) throw invalidValue("outputEncoding", encoding);
    const all = this.#held.length === 0 ? bytes : host.load("buffer").Buffer.concat([this.#held, bytes]);
    const length = isLast ? all.length : wholeLength(all, codec);
    this.#held = new Uint8Array(all.subarray(length));
    return codec.decode(all.subarray(0, length));
  }

  /** @type {(data: unknown, inputEncoding?: string, outputEncoding?: string) => string | Uint8Array} */
  update(data, inputEncoding, outputEncoding) {
    const input = toBytes("data", data, inputEncoding);
    if (!this.#handle) throw new Error("Trying to add data in unsupported state");
    let output = new Uint8Array(0);
    try {
      output = updateCipher(this.#cipher, this.#handle, input);
    } catch (error) {
      // CCM checks the tag here, and Node reports it from `final`.
      if (this.#encrypts || this.#cipher.mode !== "ccm") throw error;
      this.#isRefused = true;
    }
    return this.#output(output, outputEncoding, false);
  }

  /** @param {string} [outputEncoding] */
  final(outputEncoding) {
    const handle = this.#handle;
    if (!handle) throw codedError(Error, "ERR_CRYPTO_INVALID_STATE", "Invalid state");
    this.#handle = undefined;
    const tagLength = this.#encrypts ? this.#tagLength : 0;
    const mustAuthenticate = !this.#encrypts && this.#cipher.isAuthenticated;
    let rest;
    try {
      if (!mustAuthenticate || (this.#tag && !this.#isRefused)) rest = natives.finishCipher(handle, tagLength);
    } catch (error) {
      if (!mustAuthenticate) throw error;
    }
    if (!rest) throw new Error("Unsupported state or unable to authenticate data");
    if (tagLength > 0) this.#tag = rest.slice(-tagLength);
    return this.#output(rest.slice(0, rest.length - tagLength), outputEncoding, true);
  }

  setAutoPadding(isOn = true) {
    if (!this.#handle) throw invalidState("setAutoPadding");
    natives.setCipherParameters(this.#handle, { padding: isOn ? 1 : 0 });
    return this;
  }

  /**
   * @param {unknown} data
   * @param {{ encoding?: string, plaintextLength?: number }} [options]
   */
  setAAD(data, options) {
    const bytes = toBytes("aadbuf", data, options?.encoding);
    if (!this.#handle || !this.#cipher.isAuthenticated) throw invalidState("setAAD");
    let length;
    if (this.#cipher.mode === "ccm") {
      length = options?.plaintextLength;
      const missing = "options.plaintextLength required for CCM mode with AAD";
      if (length === undefined) throw codedError(TypeError, "ERR_MISSING_ARGS", missing);
      checkInteger("options.plaintextLength", length, 0, LARGEST_COUNT);
    }
    natives.addAssociatedData(this.#handle, bytes, length);
    return this;
  }

  getAuthTag() {
    if (!this.#encrypts || !this.#tag) throw invalidState("getAuthTag");
    return toBuffer(this.#tag.slice());
  }

  /** @type {(tag: unknown, encoding?: string) => this} */
  setAuthTag(tag, encoding) {
    const bytes = toBytes("buffer", tag, encoding);
    if (!this.#handle || this.#encrypts || this.#tag || !this.#cipher.isAuthenticated) throw invalidState("setAuthTag");
    if (bytes.length !== this.#tagLength) throw invalidTag(bytes.length);
    natives.setCipherParameters(this.#handle, { tag: bytes });
    this.#tag = bytes;
    return this;
  }

  /** @type {(chunk: unknown, encoding: string, done: Done) => void} */
  _transform(chunk, encoding, done) {
    done(null, this.update(chunk, encoding));
  }

  /** @param {Done} done */
  _flush(done) {
    let rest;
    try {
      rest = this.final();
    } catch (error) {
      return done(error);
    }
    done(null, rest);
  }
}

export class Cipheriv extends CipherStream {
  /** @param {[name: string, key: unknown, iv: unknown, options?: Options]} values */
  constructor(...values) {
    super(true, ...values);
  }
}

export class Decipheriv extends CipherStream {
  /** @param {[name: string, key: unknown, iv: unknown, options?: Options]} values */
  constructor(...values) {
    super(false, ...values);
  }
}
