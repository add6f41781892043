// Every random byte comes straight from the kernel. A pool could be filled in the template, and shared.

import { QuotaExceededError } from "../dom_exception.js";
import { domError } from "../errors.js";
import { types } from "../types.js";
import { checkArguments, checkPermit, defineInterface, PERMIT } from "../webidl.js";
import { SubtleCrypto } from "./subtle.js";

export { CryptoKey, cryptoKeyState } from "./crypto_key.js";
export { importKeyMaterial, SubtleCrypto } from "./subtle.js";

const MOST_RANDOM_BYTES = 65_536;

export class Crypto {
  #subtle = new SubtleCrypto(PERMIT);

  /** @param {symbol} [permit] */
  constructor(permit = undefined) {
    checkPermit(permit);
  }

  get subtle() {
    return this.#subtle;
  }

  /** @param {ArrayBufferView} array */
  getRandomValues(array) {
    void this.#subtle;
    checkArguments(arguments.length, "typedArray");
    const isFloat = types.isFloat16Array(array) || types.isFloat32Array(array) || types.isFloat64Array(array);
    if (!types.isTypedArray(array) || isFloat) {
      throw domError("The data argument must be an integer-type TypedArray", "TypeMismatchError");
    }
    if (array.byteLength > MOST_RANDOM_BYTES) throw new QuotaExceededError("The requested length exceeds 65,536 bytes");
    host.fillRandom(array);
    return array;
  }

  randomUUID() {
    void this.#subtle;
    const bytes = new Uint8Array(16);
    host.fillRandom(bytes);
    // RFC 9562: version 4, variant 1.
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    const hex = bytes.toHex();
    return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
  }
}

defineInterface(Crypto, "Crypto");

export const crypto = new Crypto(PERMIT);
