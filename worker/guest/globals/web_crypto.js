// Every random byte comes straight from the kernel. A pool could be filled in the template, and shared.

import { domError, wrongType } from "./errors.js";
import { bytesOf, types } from "./types.js";

const MOST_RANDOM_BYTES = 65_536;

/** @type {Map<string, string>} */
const DIGESTS = new Map([
  ...["1", "256", "384", "512"].map((size) => /** @type {const} */ ([`SHA-${size}`, `sha${size}`])),
  ...["256", "384", "512"].map((size) => /** @type {const} */ ([`SHA3-${size}`, `sha3-${size}`])),
]);

class SubtleCrypto {
  /**
   * @param {string | { name: string }} algorithm
   * @param {ArrayBuffer | ArrayBufferView} data
   * @returns {Promise<ArrayBuffer>}
   */
  async digest(algorithm, data) {
    const bytes = bytesOf(data);
    if (!bytes) throw wrongType("data", "an instance of ArrayBuffer, Buffer, TypedArray, or DataView", data);
    const name = DIGESTS.get(`${typeof algorithm === "object" ? algorithm?.name : algorithm}`.toUpperCase());
    if (!name) throw domError("Unrecognized algorithm name", "NotSupportedError");
    return host.load("hashes").findHash(name)(bytes).buffer;
  }
}

const subtle = new SubtleCrypto();

class Crypto {
  get subtle() {
    return subtle;
  }

  /** @param {ArrayBufferView} array */
  getRandomValues(array) {
    const isFloat = types.isFloat16Array(array) || types.isFloat32Array(array) || types.isFloat64Array(array);
    if (!types.isTypedArray(array) || isFloat) {
      throw domError("The data argument must be an integer-type TypedArray", "TypeMismatchError");
    }
    if (array.byteLength > MOST_RANDOM_BYTES) {
      throw domError("The requested length exceeds 65,536 bytes", "QuotaExceededError");
    }
    host.fillRandom(array);
    return array;
  }

  randomUUID() {
    const bytes = new Uint8Array(16);
    host.fillRandom(bytes);
    // RFC 9562: version 4, variant 1.
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    const hex = bytes.toHex();
    return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
  }
}

export const crypto = new Crypto();
