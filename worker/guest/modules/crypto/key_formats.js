// Asymmetric keys as PEM, DER and JWK.

import { checkType, codedError, wrongType } from "../../globals/errors.js";
import { invalidValue, toBuffer, toBytes } from "./bytes.js";
import { decodeKey, encodeKey, findCipher, fromJwk, toJwk } from "./primitives/index.js";

/** @import { AsymmetricKey } from "./primitives/keys.js" */

const TYPES = { public: ["pkcs1", "spki"], private: ["pkcs1", "pkcs8", "sec1"] };

/** @type {(type: string, reason: string) => Error} */
const incompatible = (type, reason) =>
  codedError(Error, "ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS", `The selected key encoding ${type} ${reason}.`);

/**
 * @param {AsymmetricKey} key
 * @param {Record<string, any>} options
 * @param {string} [name] of the options
 */
export function writeKey(key, options, name = "options") {
  if (typeof options !== "object" || options === null) throw wrongType(name, "of type object", options);
  const { format, type, cipher, passphrase } = options;
  const isEncrypted = key.type === "private" && (cipher !== undefined || passphrase !== undefined);
  if (format === "jwk" && isEncrypted) throw incompatible("jwk", "does not support encryption");
  if (format === "jwk") return toJwk(key);
  if (format !== "pem" && format !== "der") throw invalidValue(`${name}.format`, format);
  if (!TYPES[key.type].includes(type)) throw invalidValue(`${name}.type`, type);
  if (type === "pkcs1" && key.kind !== "rsa") throw incompatible(type, "can only be used for RSA keys");
  if (type === "sec1" && key.kind !== "ec") throw incompatible(type, "can only be used for EC keys");

  let bytes;
  if (isEncrypted) {
    if (typeof cipher !== "string") throw invalidValue(`${name}.cipher`, cipher);
    if (format === "der" && type !== "pkcs8") throw incompatible(type, "does not support encryption");
    if (passphrase === undefined) throw invalidValue(`${name}.passphrase`, passphrase);
    if (!findCipher(cipher)) throw codedError(Error, "ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
    bytes = encodeKey(key, format, type, cipher, toBytes(`${name}.passphrase`, passphrase));
  } else {
    bytes = encodeKey(key, format, type);
  }
  return format === "pem" ? host.decodeLatin1(bytes) : toBuffer(bytes);
}

/** @param {Uint8Array} der which starts with a version number, unless it is encrypted or public */
const firstTagIn = (der) => der[der[1] < 0x80 ? 2 : 2 + (der[1] & 0x7f)];

/** @type {(bytes: Uint8Array, isPrivate: boolean) => string} */
function kindOfPem(bytes, isPrivate) {
  const text = isPrivate ? "" : host.decodeLatin1(bytes);
  if (/-----BEGIN (RSA )?PUBLIC KEY-----/.test(text)) return "pem public";
  return text.includes("-----BEGIN CERTIFICATE-----") ? "pem certificate" : "pem private";
}

/**
 * @param {Record<string, any>} source
 * @param {boolean} isPrivate if not, a private key is read too
 * @returns {AsymmetricKey}
 */
export function readKey({ key, format = "pem", type, passphrase, encoding }, isPrivate) {
  if (format === "jwk") {
    if (typeof key !== "object" || key === null) throw wrongType("key.key", "of type object", key);
    checkType("key.kty", key.kty, "string");
    const read = fromJwk(key, isPrivate);
    if (read.type === "secret") throw invalidValue("key.kty", key.kty);
    return read;
  }
  const bytes = toBytes("key", key, encoding);
  const secret = passphrase === undefined ? undefined : toBytes("key.passphrase", passphrase, encoding);
  if (format === "pem") return decodeKey(bytes, kindOfPem(bytes, isPrivate), secret);
  if (format !== "der") throw invalidValue("options.format", format);
  if (!TYPES.private.includes(type) && (isPrivate || type !== "spki")) throw invalidValue("options.type", type);

  const [INTEGER, SEQUENCE] = [0x02, 0x30];
  if (type === "pkcs8" && firstTagIn(bytes) === SEQUENCE) {
    if (!secret) throw codedError(TypeError, "ERR_MISSING_PASSPHRASE", "Passphrase required for encrypted key");
    return decodeKey(bytes, "pkcs8 encrypted", secret);
  }
  const hasVersion = bytes.subarray(2, 8).some((byte, at, head) => byte === INTEGER && head[at + 1] === 1);
  return decodeKey(bytes, type === "pkcs1" && !isPrivate && !hasVersion ? "pkcs1 public" : type);
}
