import { cryptoKeyState, importKeyMaterial } from "../../globals/crypto/index.js";
import { codedError, wrongType } from "../../globals/errors.js";
import { onClone } from "../../globals/webidl.js";
import { invalidValue, toBuffer, toBytes } from "./bytes.js";
import { writeKey } from "./key_formats.js";
import { findDigest, partsOf, publicOf, secretKey, toJwk } from "./primitives/index.js";

/** @import { AsymmetricKey, Key } from "./primitives/keys.js" */

const natives = host.crypto;
const PERMIT = Symbol();

/**
 * What a KeyObject or a CryptoKey holds.
 * @type {(value: unknown) => Key | undefined}
 */
export let keyIn;

/** @type {(value: unknown) => any} */
const contentOf = (value) => keyIn(value);

export class KeyObject {
  #key;

  static {
    keyIn = (value) => (value instanceof KeyObject && #key in value ? value.#key : cryptoKeyState(value)?.key);
  }

  /**
   * @param {symbol} permit
   * @param {Key} key
   */
  constructor(permit, key) {
    if (permit !== PERMIT) throw invalidValue("type", permit);
    this.#key = key;
  }

  /** @param {unknown} key */
  static from(key) {
    const state = cryptoKeyState(key);
    if (!state) throw wrongType("key", "an instance of CryptoKey", key);
    return toKeyObject(state.key);
  }

  get type() {
    return this.#key.type;
  }

  /** @param {KeyObject} other */
  equals(other) {
    if (!(other instanceof KeyObject)) throw wrongType("otherKeyObject", "an instance of KeyObject", other);
    const [mine, theirs] = [contentOf(this), contentOf(other)];
    if (mine.type !== theirs.type) return false;
    return mine.type === "secret"
      ? natives.areEqual(mine.bytes, theirs.bytes)
      : natives.areSameKeys(mine.handle, theirs.handle);
  }

  /** @type {(algorithm: unknown, extractable: boolean, usages: string[]) => object} */
  toCryptoKey(algorithm, extractable, usages) {
    return importKeyMaterial(this.#key, algorithm, extractable, usages);
  }
}

Object.defineProperty(KeyObject.prototype, Symbol.toStringTag, { value: "KeyObject", configurable: true });
onClone(KeyObject.prototype, (original) => toKeyObject(contentOf(original)));

class SecretKeyObject extends KeyObject {
  get symmetricKeySize() {
    return contentOf(this).bytes.length;
  }

  export({ format = "buffer" } = {}) {
    if (format !== "buffer" && format !== "jwk") throw invalidValue("options.format", format);
    return format === "jwk" ? toJwk(contentOf(this)) : toBuffer(contentOf(this).bytes.slice());
  }
}

/** @param {string} digest */
const nodeName = (digest) => findDigest(digest)?.name.toLowerCase().replace("sha2-", "sha");

class AsymmetricKeyObject extends KeyObject {
  get asymmetricKeyType() {
    return contentOf(this).kind;
  }

  get asymmetricKeyDetails() {
    const key = contentOf(this);
    const parts = partsOf(publicOf(key));
    if (key.kind === "ec") return { namedCurve: parts.group };
    if (!key.kind.startsWith("rsa")) return {};
    const size = { modulusLength: natives.keyBits(key.handle), publicExponent: parts.e };
    if (parts.saltlen === undefined) return size;
    const [hashAlgorithm, mgf1HashAlgorithm] = [parts.digest, parts["mgf1-digest"]].map((name = "sha1") =>
      nodeName(name),
    );
    return { ...size, hashAlgorithm, mgf1HashAlgorithm, saltLength: Number(parts.saltlen) };
  }

  /** @param {Record<string, any>} options */
  export(options) {
    return writeKey(contentOf(this), options);
  }
}

class PublicKeyObject extends AsymmetricKeyObject {}
class PrivateKeyObject extends AsymmetricKeyObject {}

/** @type {(key: Key) => KeyObject} */
export const toKeyObject = (key) =>
  new { secret: SecretKeyObject, public: PublicKeyObject, private: PrivateKeyObject }[key.type](PERMIT, key);

/** @type {(type: string, expected: string) => Error} */
export const wrongKeyType = (type, expected) =>
  codedError(TypeError, "ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE", `Invalid key object type ${type}, expected ${expected}.`);

/**
 * @param {string} name of the argument
 * @param {unknown} value a secret key, text or bytes
 * @param {string} [encoding]
 */
export function secretBytes(name, value, encoding) {
  const key = keyIn(value);
  if (key && key.type !== "secret") throw wrongKeyType(key.type, "secret");
  return key ? key.bytes : toBytes(name, value, encoding);
}

/** @type {(key: unknown, encoding?: string) => KeyObject} */
export const createSecretKey = (key, encoding) => toKeyObject(secretKey(toBytes("key", key, encoding)));
