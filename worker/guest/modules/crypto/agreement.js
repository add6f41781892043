import { checkType, codedError } from "../../globals/errors.js";
import { toBuffer, toBytes, toOutput } from "./bytes.js";
import { asymmetricKey, curveNamed } from "./keys.js";
import { curveKey, generateKey, partsOf, toBigEndian } from "./primitives/index.js";

/** @import { AsymmetricKey } from "./primitives/keys.js" */

const natives = host.crypto;

/** @param {{ privateKey: unknown, publicKey: unknown }} options */
export function diffieHellman({ privateKey, publicKey }) {
  const [own, peer] = [asymmetricKey(privateKey, true), asymmetricKey(publicKey, false)];
  if (own.kind !== peer.kind) {
    const message = `Incompatible key types for Diffie-Hellman: ${own.kind} and ${peer.kind}`;
    throw codedError(Error, "ERR_CRYPTO_INCOMPATIBLE_KEY", message);
  }
  return toBuffer(natives.agreeOnSecret(own.handle, {}, peer.handle));
}

/** @param {string} format */
function isCompressed(format = "uncompressed") {
  if (format === "compressed" || format === "uncompressed") return format === "compressed";
  throw codedError(TypeError, "ERR_CRYPTO_ECDH_INVALID_FORMAT", `Invalid ECDH format: ${format}`);
}

export class ECDH {
  #curve;
  /** @type {AsymmetricKey | undefined} */
  #key;

  /** @param {string} curve */
  constructor(curve) {
    checkType("curve", curve, "string");
    this.#curve = curveNamed(curve);
  }

  /** @type {(key: unknown, curve: string, from?: string, to?: string, format?: string) => string | Uint8Array} */
  static convertKey(key, curve, from, to, format) {
    return toOutput(natives.curvePoint(curveNamed(curve), toBytes("key", key, from), false, isCompressed(format)), to);
  }

  get #own() {
    if (!this.#key) throw codedError(Error, "ERR_CRYPTO_OPERATION_FAILED", "There is no key yet: call generateKeys");
    return this.#key;
  }

  /** @type {(encoding?: string, format?: string) => string | Uint8Array} */
  generateKeys(encoding, format) {
    this.#key = generateKey("ec", { group: this.#curve });
    return this.getPublicKey(encoding, format);
  }

  /** @type {(encoding?: string, format?: string) => string | Uint8Array} */
  getPublicKey(encoding, format) {
    return ECDH.convertKey(partsOf(this.#own).pub, this.#curve, undefined, encoding, format);
  }

  /** @param {string} [encoding] */
  getPrivateKey(encoding) {
    return toOutput(toBigEndian(partsOf(this.#own).priv), encoding);
  }

  /** @type {(key: unknown, encoding?: string) => this} */
  setPrivateKey(key, encoding) {
    const bytes = toBytes("key", key, encoding);
    try {
      this.#key = curveKey(this.#curve, bytes, true);
    } catch {
      throw codedError(RangeError, "ERR_CRYPTO_INVALID_KEYTYPE", "Private key is not valid for specified curve.");
    }
    return this;
  }

  /** @type {(key: unknown, from?: string, to?: string) => string | Uint8Array} */
  computeSecret(key, from, to) {
    const [own, point] = [this.#own, toBytes("key", key, from)];
    try {
      return toOutput(natives.agreeOnSecret(own.handle, {}, curveKey(this.#curve, point, false).handle), to);
    } catch {
      throw codedError(Error, "ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY", "Public key is not valid for specified curve");
    }
  }
}
