/**
 * @typedef {object} Cipher
 * @property {string} name
 * @property {number} nid
 * @property {string} mode
 * @property {number} keyLength
 * @property {number} ivLength
 * @property {number} blockSize
 * @property {boolean} isAuthenticated
 */

const natives = host.crypto;

/**
 * By libcrypto's numbers.
 * @type {Record<number, string>}
 */
const MODES = {
  ...["stream", "ecb", "cbc", "cfb", "ofb", "ctr", "gcm", "ccm"],
  0x10001: "xts",
  0x10002: "wrap",
  0x10003: "ocb",
  0x10004: "siv",
  0x10005: "gcm-siv",
};
const BLOCK_SLACK = 32;

/**
 * @param {string} wanted
 * @returns {Cipher | undefined}
 */
export function findCipher(wanted) {
  const facts = natives.describeCipher(wanted);
  if (!facts) return undefined;
  const [name, nid, mode, keyLength, ivLength, blockSize, isAuthenticated] = facts;
  return { name: name.toLowerCase(), nid, mode: MODES[mode], keyLength, ivLength, blockSize, isAuthenticated };
}

/**
 * @param {Cipher} cipher
 * @param {CipherHandle} handle
 * @param {Uint8Array} input
 * @returns {Bytes} whose buffer has at least `spare` more bytes
 */
export function updateCipher(cipher, handle, input, spare = 0) {
  const output = new Uint8Array(input.length + (cipher.blockSize === 1 ? 0 : BLOCK_SLACK) + spare);
  return new Uint8Array(output.buffer, 0, natives.updateCipher(handle, input, output));
}

/**
 * A whole message at once. A tag follows the ciphertext.
 * @param {Cipher} cipher
 * @param {boolean} encrypts
 * @param {{ key: Uint8Array, iv: Uint8Array, associated?: Uint8Array, tagLength?: number }} settings
 * @param {Uint8Array} input
 * @returns {ArrayBuffer}
 */
export function cipherBytes(cipher, encrypts, { key, iv, associated, tagLength = 0 }, input) {
  const handle = natives.openCipher(cipher.name, encrypts, key, iv, tagLength);
  if (tagLength > 0 && !encrypts) {
    natives.setCipherParameters(handle, { tag: input.subarray(-tagLength) });
    input = input.subarray(0, -tagLength);
  }
  if (associated) natives.addAssociatedData(handle, associated);
  const tagWritten = encrypts ? tagLength : 0;
  const { buffer, length } = updateCipher(cipher, handle, input, tagWritten);
  const rest = natives.finishCipher(handle, tagWritten);
  new Uint8Array(buffer).set(rest, length);
  return buffer.byteLength === length + rest.length ? buffer : buffer.transfer(length + rest.length);
}
