/** @typedef {{ name: string, size: number, isExtendable: boolean }} Digest */

const natives = host.crypto;

/** @type {Map<string, Digest>} */
const known = new Map();

/**
 * @param {string} name in any of libcrypto's spellings
 * @returns {Digest | undefined}
 */
export function findDigest(name) {
  const facts = known.has(name) ? undefined : natives.describeDigest(name);
  if (facts) known.set(name, { name: facts[0], size: facts[1], isExtendable: facts[2] });
  return known.get(name);
}

/**
 * @param {number} size
 * @param {(output: Bytes) => void} fill
 */
function filled(size, fill) {
  const output = new Uint8Array(size);
  fill(output);
  return output;
}

/** @param {number} size */
export const randomBytesOf = (size) => filled(size, host.fillRandom);

/** @type {(hash: HashHandle, size: number) => Bytes} */
export const finishHash = (hash, size) => filled(size, (output) => natives.finishHash(hash, output));

/** @type {(hmac: HmacHandle, size: number) => Bytes} */
export const finishHmac = (hmac, size) => filled(size, (output) => natives.finishHmac(hmac, output));

/**
 * @param {Digest} digest
 * @param {Uint8Array} input
 */
export function digestOf(digest, input, size = digest.size) {
  const hash = natives.openHash(digest.name);
  natives.updateHash(hash, input);
  return finishHash(hash, size);
}

/** @type {(digest: Digest, key: Uint8Array, input: Uint8Array) => Bytes} */
export function hmacOf(digest, key, input) {
  const hmac = natives.openHmac({ digest: digest.name }, key);
  natives.updateHmac(hmac, input);
  return finishHmac(hmac, digest.size);
}

/** @type {(digest: Digest, pass: Uint8Array, salt: Uint8Array, iterations: number, size: number) => Bytes} */
export const pbkdf2 = (digest, pass, salt, iter, size) =>
  filled(size, (output) => natives.deriveBytes("PBKDF2", { digest: digest.name, pass, salt, iter, pkcs5: 1 }, output));

/** @type {(digest: Digest, key: Uint8Array, salt: Uint8Array, info: Uint8Array, size: number) => Bytes} */
export function hkdf(digest, key, salt, info, size) {
  // libcrypto's own first step refuses an empty key.
  const parameters = { digest: digest.name, mode: "EXPAND_ONLY", key: hmacOf(digest, salt, key), info };
  return filled(size, (output) => natives.deriveBytes("HKDF", parameters, output));
}
