/** @param {Uint8Array} bytes big-endian */
export const toBigInt = (bytes) => BigInt(`0x0${bytes.toHex()}`);

/**
 * @param {bigint} number
 * @param {number} [size] the least number of bytes
 */
export function toBigEndian(number, size = 0) {
  const digits = number.toString(16);
  return Uint8Array.fromHex(digits.padStart(Math.max(2 * size, digits.length + (digits.length % 2)), "0"));
}
