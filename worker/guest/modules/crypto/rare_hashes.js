export { blake2b, blake2s } from "@noble/hashes/blake2.js";
export { scrypt } from "@noble/hashes/scrypt.js";
export { sha3_224, sha3_256, sha3_384, sha3_512 } from "@noble/hashes/sha3.js";
