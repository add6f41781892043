// AES, HMAC and the key derivation functions.

import * as primitives from "../../modules/crypto/primitives/index.js";
import { bytes, dataError, digestFor, hash, leadingBits, operationError, unsigned } from "./parameters.js";

/** @import { Algorithm, Members } from "./parameters.js" */

const { cipherBytes, findCipher, hmacOf, randomBytesOf, secretKey, toBigEndian, toBigInt } = primitives;

const AES_LENGTHS = [128, 192, 256];
const GCM_TAG_LENGTHS = [32, 64, 96, 104, 112, 120, 128];
const WRAPPING = ["wrapKey", "unwrapKey"];
const SECRET_FORMATS = ["raw", "raw-secret", "jwk"];

/** @type {Algorithm["fromRaw"]} */
const fromRaw = (_, raw) => secretKey(raw);

/** @param {{ length: number }} parameters */
function aesLength({ length }) {
  if (!AES_LENGTHS.includes(length)) throw operationError("AES key length must be 128, 192, or 256 bits");
  return length;
}

/** @typedef {(settings: { iv: Uint8Array, associated?: Uint8Array, tagLength?: number }, data: Uint8Array) => ArrayBuffer} Run */

/**
 * @param {string} mode
 * @param {Members} members of the parameters for encrypting
 * @param {(parameters: any, data: Uint8Array, run: Run, encrypts: boolean) => ArrayBuffer} crypt
 * @returns {Algorithm}
 */
function aes(mode, members, crypt) {
  const length = { length: unsigned(16) };
  const onlyWraps = mode === "KW";
  return {
    name: `AES-${mode}`,
    members: {
      generateKey: length,
      keyLength: length,
      importKey: {},
      ...(onlyWraps ? { wrapKey: {}, unwrapKey: {} } : { encrypt: members, decrypt: members }),
    },
    usages: { secret: onlyWraps ? WRAPPING : ["encrypt", "decrypt", ...WRAPPING] },
    formats: SECRET_FORMATS,
    generate: (parameters) => secretKey(randomBytesOf(aesLength(parameters) / 8)),
    fromRaw,
    adopt(_, key) {
      if (!AES_LENGTHS.includes(key.bytes.length * 8)) throw dataError("Invalid key length");
      return key;
    },
    describe: (_, key) => ({ length: key.bytes.length * 8 }),
    jwkNames: (algorithm) => [`A${algorithm.length}${mode}`],
    keyLength: aesLength,
    crypt(parameters, { key, algorithm }, data, encrypts) {
      const name = onlyWraps ? `aes${algorithm.length}-wrap` : `aes-${algorithm.length}-${mode}`;
      const cipher = /** @type {NonNullable<ReturnType<typeof findCipher>>} */ (findCipher(name));
      /** @type {Run} */
      const run = (settings, input) => cipherBytes(cipher, encrypts, { ...settings, key: key.bytes }, input);
      return crypt(parameters, data, run, encrypts);
    },
  };
}

const cbc = aes("CBC", { iv: bytes }, ({ iv }, data, run) => {
  if (iv.length !== 16) throw operationError("algorithm.iv must contain exactly 16 bytes");
  return run({ iv }, data);
});

// libcrypto counts in all 128 bits. Here only the last `length` count, and they wrap around.
const ctr = aes("CTR", { counter: bytes, length: unsigned(8) }, ({ counter, length }, data, run) => {
  if (counter.length !== 16) throw operationError("algorithm.counter must contain exactly 16 bytes");
  if (length === 0 || length > 128) throw operationError("AES-CTR algorithm.length must be between 1 and 128");
  const [start, period] = [toBigInt(counter), 1n << BigInt(length)];
  if (BigInt(data.length) > 16n * period)
    throw operationError("The data is too long for the counter, which would repeat");
  const untilWrap = Number(16n * (period - (start % period)));
  if (data.length <= untilWrap) return run({ iv: counter }, data);
  const output = new Uint8Array(data.length);
  output.set(new Uint8Array(run({ iv: counter }, data.subarray(0, untilWrap))));
  output.set(
    new Uint8Array(run({ iv: toBigEndian(start - (start % period), 16) }, data.subarray(untilWrap))),
    untilWrap,
  );
  return output.buffer;
});

const gcm = aes(
  "GCM",
  { "additionalData?": bytes, iv: bytes, "tagLength?": unsigned(8) },
  ({ additionalData, iv, tagLength = 128 }, data, run, encrypts) => {
    if (!GCM_TAG_LENGTHS.includes(tagLength)) throw operationError(`${tagLength} is not a valid AES-GCM tag length`);
    if (!encrypts && data.length < tagLength / 8) throw operationError("The provided data is too small.");
    return run({ iv, associated: additionalData, tagLength: tagLength / 8 }, data);
  },
);

// RFC 3394 gives the initial value.
const kw = aes("KW", {}, (_, data, run) => {
  if (data.length % 8 !== 0 || data.length < 16) throw operationError("AES-KW takes two or more blocks of 8 bytes");
  return run({ iv: new Uint8Array(8).fill(0xa6) }, data);
});

/** @type {Record<string, number | undefined>} */
const BLOCK_BITS = { "SHA-384": 1024, "SHA-512": 1024, "SHA3-256": 1088, "SHA3-384": 832, "SHA3-512": 576 };
const HMAC_MEMBERS = { hash, "length?": unsigned(32) };

/** @param {{ hash: { name: string }, length?: number }} parameters */
const hmacLength = (parameters) => parameters.length ?? BLOCK_BITS[parameters.hash.name] ?? 512;

/** @type {Algorithm} */
const hmac = {
  name: "HMAC",
  members: { generateKey: HMAC_MEMBERS, importKey: HMAC_MEMBERS, keyLength: HMAC_MEMBERS, sign: {}, verify: {} },
  usages: { secret: ["sign", "verify"] },
  formats: SECRET_FORMATS,
  generate(parameters) {
    const bits = hmacLength(parameters);
    if (bits === 0) throw operationError("Zero-length key is not supported");
    return secretKey(leadingBits(randomBytesOf(Math.ceil(bits / 8)), bits));
  },
  fromRaw,
  adopt({ length }, key) {
    if (key.bytes.length === 0) throw dataError("Zero-length key is not supported");
    if (length === undefined) return key;
    if (Math.ceil(length / 8) !== key.bytes.length) throw dataError("Invalid key length");
    return secretKey(leadingBits(key.bytes, length));
  },
  describe: (parameters, key) => ({ hash: parameters.hash, length: parameters.length ?? key.bytes.length * 8 }),
  jwkNames: (algorithm) => (algorithm.hash.name.startsWith("SHA-") ? [`HS${algorithm.hash.name.slice(4)}`] : []),
  keyLength(parameters) {
    if (parameters.length === 0) throw new TypeError("Zero-length key is not supported");
    return hmacLength(parameters);
  },
  sign: (_, { key, algorithm }, data) => hmacOf(digestFor(algorithm.hash), key.bytes, data),
  verify: (_, { key, algorithm }, data, signature) =>
    host.crypto.areEqual(hmacOf(digestFor(algorithm.hash), key.bytes, data), signature),
};

/**
 * @param {string} name
 * @param {Members} members
 * @param {(parameters: any, secret: Uint8Array, size: number) => Bytes} derive
 * @returns {Algorithm}
 */
const derivation = (name, members, derive) => ({
  name,
  members: { importKey: {}, keyLength: {}, deriveBits: members },
  usages: { secret: ["deriveKey", "deriveBits"] },
  formats: ["raw", "raw-secret"],
  fromRaw,
  keyLength: () => null,
  derive(parameters, { key }, bits) {
    if (bits === null) throw operationError("length cannot be null");
    if (bits % 8 !== 0) throw operationError("length must be a multiple of 8");
    return derive(parameters, key.bytes, bits / 8);
  },
});

const hkdf = derivation("HKDF", { hash, info: bytes, salt: bytes }, (parameters, secret, size) =>
  primitives.hkdf(digestFor(parameters.hash), secret, parameters.salt, parameters.info, size),
);

const pbkdf2 = derivation("PBKDF2", { hash, iterations: unsigned(32), salt: bytes }, (parameters, secret, size) => {
  if (parameters.iterations === 0) throw operationError("iterations cannot be zero");
  return primitives.pbkdf2(digestFor(parameters.hash), secret, parameters.salt, parameters.iterations, size);
});

export const SYMMETRIC = [cbc, ctr, gcm, kw, hmac, hkdf, pbkdf2];
