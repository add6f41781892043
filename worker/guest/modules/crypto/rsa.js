import { toBuffer, toBytes } from "./bytes.js";
import { digestNamed } from "./digests.js";
import { asymmetricKey } from "./keys.js";
import { constants, integerOption } from "./signatures.js";

const natives = host.crypto;
const { RSA_PKCS1_OAEP_PADDING, RSA_PKCS1_PADDING } = constants;

/**
 * @param {typeof natives.encryptWithKey} transform
 * @param {boolean} isPrivate
 * @param {number} usualPadding
 * @returns {(source: any, data: unknown) => Uint8Array}
 */
const operation = (transform, isPrivate, usualPadding) => (source, data) => {
  const key = asymmetricKey(source, isPrivate);
  const padding = integerOption(source, "padding") ?? usualPadding;
  const { oaepHash, oaepLabel, encoding } = source;
  const oaep = padding === RSA_PKCS1_OAEP_PADDING && {
    digest: digestNamed(oaepHash ?? "sha1", "key.oaepHash").name,
    "oaep-label": oaepLabel === undefined ? undefined : toBytes("key.oaepLabel", oaepLabel, encoding),
  };
  return toBuffer(transform(key.handle, { "pad-mode": padding, ...oaep }, toBytes("buffer", data, encoding)));
};

export const publicEncrypt = operation(natives.encryptWithKey, false, RSA_PKCS1_OAEP_PADDING);
export const privateDecrypt = operation(natives.decryptWithKey, true, RSA_PKCS1_OAEP_PADDING);
export const privateEncrypt = operation(natives.signDigest, true, RSA_PKCS1_PADDING);
export const publicDecrypt = operation(natives.recoverSigned, false, RSA_PKCS1_PADDING);
