import { codedError } from "../../globals/errors.js";
import { invalidValue, toBuffer, toBytes, toOutput } from "./bytes.js";
import { digestNamed } from "./digests.js";
import { asymmetricKey } from "./keys.js";
import { LazyTransform } from "./lazy_transform.js";
import {
  digestOf,
  finishHash,
  partsOf,
  publicOf,
  signDigest,
  verifyDigest,
  verifyMessage,
} from "./primitives/index.js";

/** @import { Digest } from "./primitives/digests.js" */
/** @import { AsymmetricKey } from "./primitives/keys.js" */

const natives = host.crypto;

export const constants = {
  RSA_PKCS1_PADDING: 1,
  RSA_NO_PADDING: 3,
  RSA_PKCS1_OAEP_PADDING: 4,
  RSA_X931_PADDING: 5,
  RSA_PKCS1_PSS_PADDING: 6,
  RSA_PSS_SALTLEN_DIGEST: -1,
  RSA_PSS_SALTLEN_MAX_SIGN: -2,
  RSA_PSS_SALTLEN_AUTO: -2,
};
const PSS = constants.RSA_PKCS1_PSS_PADDING;
const ANY_SALT = constants.RSA_PSS_SALTLEN_AUTO;

/** @param {AsymmetricKey} key */
const takesWholeMessage = (key) => /^(?:ed|ml-dsa|slh-dsa)/.test(key.kind);

/** @type {(options: any, name: string) => number | undefined} */
export function integerOption(options, name) {
  const value = options[name];
  if (value !== undefined && value !== (value | 0)) throw invalidValue(`options.${name}`, value);
  return value;
}

/**
 * @param {AsymmetricKey} key
 * @param {Digest} digest
 * @param {any} options
 * @returns {[OsslParameters, asPair: boolean]}
 */
function settings(key, digest, options) {
  if (takesWholeMessage(key))
    throw codedError(Error, "ERR_CRYPTO_UNSUPPORTED_OPERATION", "Unsupported crypto operation");
  const { dsaEncoding = "der" } = options;
  if (dsaEncoding !== "der" && dsaEncoding !== "ieee-p1363") throw invalidValue("options.dsaEncoding", dsaEncoding);
  if (!key.kind.startsWith("rsa")) return [{ digest: digest.name }, dsaEncoding !== "der"];
  const padding = integerOption(options, "padding") ?? (key.kind === "rsa" ? undefined : PSS);
  // A key that is only for PSS may fix the salt's length.
  const saltlen =
    padding === PSS ? (integerOption(options, "saltLength") ?? (key.kind === "rsa" ? ANY_SALT : undefined)) : undefined;
  return [{ digest: digest.name, "pad-mode": padding, saltlen }, false];
}

/** @type {(key: AsymmetricKey, digest: Digest, hashed: Uint8Array, options: unknown) => Bytes} */
function signHashed(key, digest, hashed, options) {
  const [parameters, asPair] = settings(key, digest, options);
  return signDigest(key, parameters, hashed, asPair);
}

/** @type {(key: AsymmetricKey, digest: Digest, hashed: Uint8Array, options: unknown, signature: Uint8Array) => boolean} */
function verifyHashed(key, digest, hashed, options, signature) {
  const [parameters, isPair] = settings(key, digest, options);
  return verifyDigest(key, parameters, hashed, signature, isPair);
}

/** @type {(algorithm: string | null | undefined, key: AsymmetricKey) => Digest | undefined} */
function digestFor(algorithm, key) {
  if (!takesWholeMessage(key)) return digestNamed(algorithm ?? partsOf(publicOf(key)).digest ?? "sha256");
  if (algorithm === null || algorithm === undefined) return undefined;
  throw codedError(Error, "ERR_OSSL_INVALID_DIGEST", `A key of type ${key.kind} takes null as its algorithm`);
}

/** @param {any} options */
const contextIn = ({ context }) =>
  context === undefined ? {} : { "context-string": toBytes("options.context", context) };

/** @type {(algorithm: string | null, data: unknown, source: unknown) => Uint8Array} */
export function sign(algorithm, data, source) {
  const message = toBytes("data", data);
  const key = asymmetricKey(source, true);
  const digest = digestFor(algorithm, key);
  return toBuffer(
    digest
      ? signHashed(key, digest, digestOf(digest, message), source)
      : natives.signMessage(key.handle, contextIn(source), message),
  );
}

/** @type {(algorithm: string | null, data: unknown, source: unknown, signature: unknown) => boolean} */
export function verify(algorithm, data, source, signature) {
  const [message, claimed] = [toBytes("data", data), toBytes("signature", signature)];
  const key = asymmetricKey(source, false);
  const digest = digestFor(algorithm, key);
  return digest
    ? verifyHashed(key, digest, digestOf(digest, message), source, claimed)
    : verifyMessage(key, contextIn(source), message, claimed);
}

/** @type {(stream: Hashing) => [Digest, Uint8Array]} */
let finish;

class Hashing extends LazyTransform {
  #digest;
  /** @type {HashHandle | undefined} */
  #handle;

  static {
    finish = (stream) => {
      const hashed = finishHash(stream.#unfinished, stream.#digest.size);
      stream.#handle = undefined;
      return [stream.#digest, hashed];
    };
  }

  /**
   * @param {string} algorithm
   * @param {object} [options]
   */
  constructor(algorithm, options) {
    super(options);
    this.#digest = digestNamed(algorithm);
    this.#handle = natives.openHash(this.#digest.name);
  }

  get #unfinished() {
    if (!this.#handle) throw codedError(Error, "ERR_CRYPTO_INVALID_STATE", "Not initialised");
    return this.#handle;
  }

  /** @type {(data: unknown, encoding?: string) => this} */
  update(data, encoding) {
    natives.updateHash(this.#unfinished, toBytes("data", data, encoding));
    return this;
  }

  /** @type {(chunk: unknown, encoding: string, done: () => void) => void} */
  _write(chunk, encoding, done) {
    this.update(chunk, encoding);
    done();
  }
}

export class Sign extends Hashing {
  /** @type {(source: unknown, encoding?: string) => string | Uint8Array} */
  sign(source, encoding) {
    if (!source) throw codedError(Error, "ERR_CRYPTO_SIGN_KEY_REQUIRED", "No key provided to sign");
    return toOutput(signHashed(asymmetricKey(source, true), ...finish(this), source), encoding);
  }
}

export class Verify extends Hashing {
  /** @type {(source: unknown, signature: unknown, encoding?: string) => boolean} */
  verify(source, signature, encoding) {
    const claimed = toBytes("signature", signature, encoding);
    return verifyHashed(asymmetricKey(source, false), ...finish(this), source, claimed);
  }
}
