// Decodes a stream of bytes, and holds back the start of a character until the rest has come.

import { codecFor } from "../../globals/text/codecs.js";
import { bytesOf } from "../../globals/types.js";
import { ENCODINGS, STATE_LAYOUT } from "./decoder_state.js";

const { kBufferedBytes, kEncodingField, kMissingBytes } = STATE_LAYOUT;

/** @typedef {(bytes: Uint8Array) => [held: number, whole: number]} Tail the sizes of the last unit, if it is cut */

/** @type {Tail} */
function utf8Tail(bytes) {
  for (let held = 1; held <= 3 && held <= bytes.length; held++) {
    const byte = bytes[bytes.length - held];
    if (byte >> 6 === 0b10) continue;
    const whole = byte >> 5 === 0b110 ? 2 : byte >> 4 === 0b1110 ? 3 : byte >> 3 === 0b11110 ? 4 : 0;
    return held < whole ? [held, whole] : [0, 0];
  }
  return [0, 0];
}

/** @type {Tail} */
function utf16Tail(bytes) {
  const odd = bytes.length % 2;
  const endsInHighSurrogate = bytes.length >= 2 && bytes[bytes.length - odd - 1] >> 2 === 0xd8 >> 2;
  return endsInHighSurrogate ? [2 + odd, 4] : [odd, 2 * odd];
}

/** @type {Tail} */
const base64Tail = (bytes) => (bytes.length % 3 > 0 ? [bytes.length % 3, 3] : [0, 0]);

/** @type {Record<string, Tail | undefined>} */
const TAILS = { utf8: utf8Tail, utf16le: utf16Tail, base64: base64Tail, base64url: base64Tail };

/**
 * @param {Uint8Array} state
 * @param {ArrayBufferView} chunk
 */
export function decode(state, chunk) {
  const encoding = ENCODINGS[state[kEncodingField]];
  const fresh = /** @type {Uint8Array} */ (bytesOf(chunk));
  let bytes = fresh;
  if (state[kBufferedBytes] > 0) {
    bytes = new Uint8Array(state[kBufferedBytes] + fresh.length);
    bytes.set(state.subarray(0, state[kBufferedBytes]));
    bytes.set(fresh, state[kBufferedBytes]);
  }
  const [held, whole] = TAILS[encoding]?.(bytes) ?? [0, 0];
  state.set(bytes.subarray(bytes.length - held));
  state[kBufferedBytes] = held;
  state[kMissingBytes] = whole - held;
  return codecFor(encoding).decode(bytes.subarray(0, bytes.length - held));
}

/** @param {Uint8Array} state */
export function flush(state) {
  const held = state.subarray(0, state[kBufferedBytes]);
  state[kBufferedBytes] = state[kMissingBytes] = 0;
  return codecFor(ENCODINGS[state[kEncodingField]]).decode(held);
}
