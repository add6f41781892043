import { md5, ripemd160, sha1 } from "@noble/hashes/legacy.js";
import { sha224, sha256, sha384, sha512, sha512_224, sha512_256 } from "@noble/hashes/sha2.js";

export { hmac } from "@noble/hashes/hmac.js";
export { pbkdf2 } from "@noble/hashes/pbkdf2.js";

/** @typedef {import("@noble/hashes/utils.js").CHash} Algorithm */

/**
 * By OpenSSL's names. A string names an export of rare_hashes.js.
 * @type {Map<string, Algorithm | string>}
 */
const ALGORITHMS = new Map(
  Object.entries({
    blake2b512: "blake2b",
    blake2s256: "blake2s",
    md5,
    ripemd160,
    sha1,
    sha224,
    sha256,
    "sha3-224": "sha3_224",
    "sha3-256": "sha3_256",
    "sha3-384": "sha3_384",
    "sha3-512": "sha3_512",
    sha384,
    sha512,
    "sha512-224": sha512_224,
    "sha512-256": sha512_256,
  }),
);

export const hashNames = () => [...ALGORITHMS.keys()];

/**
 * @param {string} name also as "SHA-256" or "RSA-SHA256"
 * @returns {Algorithm | undefined}
 */
export function findHash(name) {
  const found =
    ALGORITHMS.get(name) ??
    ALGORITHMS.get(
      name
        .toLowerCase()
        .replace(/^(rsa-)?sha2?-?(?=1$|\d{3})/, "sha")
        .replace("/", "-"),
    );
  return typeof found === "string" ? host.load("rareHashes")[found] : found;
}
