// What node:crypto and crypto.subtle share. Callers have checked the arguments.

export { cipherBytes, findCipher, updateCipher } from "./ciphers.js";
export { digestOf, findDigest, finishHash, finishHmac, hkdf, hmacOf, pbkdf2, randomBytesOf } from "./digests.js";
export { fromJwk, toJwk } from "./jwk.js";
export {
  assembleKey,
  curveKey,
  curveOf,
  decodeKey,
  encodeKey,
  generateKey,
  JOSE_CURVES,
  partsOf,
  publicOf,
  secretKey,
} from "./keys.js";
export { toBigInt, toBigEndian } from "./numbers.js";
export { signDigest, verifyDigest, verifyMessage } from "./signatures.js";
