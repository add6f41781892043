import { checkInteger, checkType, outOfRange, wrongType } from "../../globals/errors.js";
import { crypto } from "../../globals/crypto/index.js";
import { binary, LARGEST_COUNT, toBuffer } from "./bytes.js";
import { randomBytesOf } from "./primitives/index.js";

const RANDOM_INT_RANGE = 2 ** 48;

/** @param {number} size */
export function randomBytes(size) {
  checkType("size", size, "number");
  // Scripts ask for half of an odd number of hex digits.
  checkInteger("size", Math.trunc(size), 0, LARGEST_COUNT);
  return toBuffer(randomBytesOf(size));
}

/**
 * @param {{ BYTES_PER_ELEMENT?: number }} target
 * @param {number} [count] like `offset`, in elements
 */
export function randomFillSync(target, offset = 0, count = undefined) {
  const bytes = binary("buf", target);
  const unit = target.BYTES_PER_ELEMENT ?? 1;
  const length = bytes.length / unit;
  checkInteger("offset", offset, 0, length);
  count ??= length - offset;
  checkInteger("size", count, 0, length - offset);
  host.fillRandom(new Uint8Array(bytes.buffer, bytes.byteOffset + offset * unit, count * unit));
  return target;
}

/** @param {number[]} bounds the least, which may be left out, and one more than the most */
export function randomInt(...bounds) {
  const [min, max] = bounds[1] === undefined ? [0, bounds[0]] : bounds;
  if (!Number.isSafeInteger(min)) throw wrongType("min", "a safe integer", min);
  if (!Number.isSafeInteger(max)) throw wrongType("max", "a safe integer", max);
  if (max <= min) throw outOfRange("max", `greater than the value of "min" (${min})`, max);
  const range = max - min;
  if (range >= RANDOM_INT_RANGE) throw outOfRange("max - min", `<= ${RANDOM_INT_RANGE - 1}`, range);

  // A draw beyond the last whole multiple of the range would favour the low numbers.
  const fairLimit = RANDOM_INT_RANGE - (RANDOM_INT_RANGE % range);
  for (const words = new Uint32Array(2); ;) {
    host.fillRandom(words);
    const draw = (words[0] & 0xffff) * 2 ** 32 + words[1];
    if (draw < fairLimit) return min + (draw % range);
  }
}

export const randomUUID = () => crypto.randomUUID();

/** RFC 9562: the time takes the place of the first 48 bits. */
export function randomUUIDv7() {
  const time = Date.now().toString(16).padStart(12, "0");
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
}
