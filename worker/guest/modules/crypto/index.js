import { crypto as webcrypto } from "../../globals/crypto/index.js";
import { checkType } from "../../globals/errors.js";
import { setImmediate } from "../../globals/timers.js";
import { withTheRestUnavailable } from "../unavailable.js";
import { diffieHellman, ECDH } from "./agreement.js";
import { Cipheriv, Decipheriv, getCipherInfo, getCiphers } from "./ciphers.js";
import * as derivation from "./derivation.js";
import { getHashes, Hash, hash, Hmac, timingSafeEqual } from "./digests.js";
import { createSecretKey, KeyObject } from "./key_objects.js";
import { createPrivateKey, createPublicKey, generateKeyPairSync, generateKeySync, getCurves } from "./keys.js";
import * as random from "./random.js";
import * as rsa from "./rsa.js";
import { constants, Sign, sign, Verify, verify } from "./signatures.js";

/** @typedef {(...values: any[]) => any} Callable */

/**
 * The form of a function that takes a callback last. The work is still done at once. A wrong argument throws, and
 * what libcrypto refuses goes to the callback.
 * @param {Callable} work
 * @param {(result: any) => unknown[]} [spread] what the callback gets after the error
 * @returns {Callable}
 */
const withCallback =
  (work, spread = (result) => [result]) =>
  (...values) => {
    const callback = values.pop();
    checkType("callback", callback, "function");
    try {
      setImmediate(callback, null, ...spread(work(...values)));
    } catch (/** @type {any} */ error) {
      if (!error?.code?.startsWith?.("ERR_OSSL")) throw error;
      setImmediate(callback, error);
    }
  };

/** @type {(work: Callable) => Callable} */
const withOptionalCallback =
  (work) =>
  (...values) =>
    (typeof values.at(-1) === "function" ? withCallback(work) : work)(...values);

/** @type {(Class: new (...values: any[]) => object) => Callable} */
const creating =
  (Class) =>
  (...values) =>
    new Class(...values);

const generateKeyPair = withCallback(generateKeyPairSync, Object.values);
Object.defineProperty(generateKeyPair, Symbol.for("nodejs.util.promisify.custom"), {
  value: async (/** @type {string} */ type, /** @type {{}} */ options) => generateKeyPairSync(type, options),
});

const classes = { Cipheriv, Decipheriv, ECDH, Hash, Hmac, KeyObject, Sign, Verify };
// Bundling renames a class that refers to itself.
for (const [value, Class] of Object.entries(classes)) Object.defineProperty(Class, "name", { value });

export default withTheRestUnavailable("crypto", {
  ...classes,
  constants,

  createHash: creating(Hash),
  createHmac: creating(Hmac),
  getHashes,
  hash,
  timingSafeEqual,

  ...derivation,
  argon2: withCallback(derivation.argon2Sync),
  hkdf: withCallback(derivation.hkdfSync),
  pbkdf2: withCallback(derivation.pbkdf2Sync),
  scrypt: withCallback(derivation.scryptSync),

  createCipheriv: creating(Cipheriv),
  createDecipheriv: creating(Decipheriv),
  getCipherInfo,
  getCiphers,

  createPrivateKey,
  createPublicKey,
  createSecretKey,
  generateKey: withCallback(generateKeySync),
  generateKeyPair,
  generateKeyPairSync,
  generateKeySync,
  getCurves,
  getFips: () => 0,

  ...rsa,
  createECDH: creating(ECDH),
  createSign: creating(Sign),
  createVerify: creating(Verify),
  diffieHellman: withOptionalCallback(diffieHellman),
  sign: withOptionalCallback(sign),
  verify: withOptionalCallback(verify),

  ...random,
  /** @param {ArrayBufferView} array */
  getRandomValues: (array) => webcrypto.getRandomValues(array),
  randomBytes: withOptionalCallback(random.randomBytes),
  randomFill: withCallback(random.randomFillSync),
  randomInt: withOptionalCallback(random.randomInt),

  subtle: webcrypto.subtle,
  webcrypto,
});
