"use strict";

// The client's side of RFC 6455's framing, without extensions.

const { crypto } = require("../builtins.js");

const Opcode = { continuation: 0, text: 1, binary: 2, close: 8, ping: 9, pong: 10 };
const FINAL = 0x80;
const RESERVED = 0x70;
const CONTROL = 0x08;
const MASKED = 0x80;
const LENGTH_16 = 126;
const LENGTH_64 = 127;
const LONGEST_HEADER = 10;
/** No longer text fits in a string. */
const MAX_MESSAGE_BYTES = 2 ** 29;

/** Drawn many at a time, since each draw has a fixed cost. */
const masks = new Int32Array(256);
let masksLeft = 0;

function nextMask() {
  if (masksLeft === 0) masksLeft = crypto().randomFillSync(masks).length;
  return masks[--masksLeft];
}

/**
 * @param {number} opcode
 * @param {string | Buffer} payload
 * @returns {Buffer} a whole message
 */
function encodeFrame(opcode, payload) {
  const length = Buffer.byteLength(payload);
  const headerBytes = length < LENGTH_16 ? 2 : length <= 0xffff ? 4 : LONGEST_HEADER;
  // Padded at both ends, so that the mask and the payload are whole, aligned words.
  const [maskAt, payloadAt] = [12, 16];
  const words = 1 + Math.ceil(length / 4);
  const room = Buffer.allocUnsafe(maskAt + 4 * words);
  const frame = room.subarray(maskAt - headerBytes, payloadAt + length);
  frame[0] = FINAL | opcode;
  frame[1] = MASKED | (headerBytes === 2 ? length : headerBytes === 4 ? LENGTH_16 : LENGTH_64);
  if (headerBytes === 4) frame.writeUInt16BE(length, 2);
  if (headerBytes === LONGEST_HEADER) frame.writeBigUInt64BE(BigInt(length), 2);
  if (typeof payload === "string") room.write(payload, payloadAt);
  else payload.copy(room, payloadAt);

  const view = new Int32Array(room.buffer, room.byteOffset + maskAt, words);
  const mask = (view[0] = nextMask());
  for (let word = 1; word < words; word++) view[word] ^= mask;
  return frame;
}

/** @param {Buffer[]} pieces */
const joined = (pieces) => (pieces.length === 1 ? pieces[0] : Buffer.concat(pieces));

/** Turns a server's bytes, however they are cut, into its messages and control frames. */
class FrameReader {
  #onFrame;
  /** @type {Buffer | undefined} the start of a header */
  #partial;
  /** @type {{ opcode: number, isFinal: boolean, missing: number, pieces: Buffer[] } | undefined} */
  #frame;
  /** @type {{ bytes: number, pieces: Buffer[] } | undefined} a message whose last fragment is still to come */
  #message;

  /** @param {(opcode: number, payload: Buffer) => void} onFrame gets each whole message as `Opcode.text` */
  constructor(onFrame) {
    this.#onFrame = onFrame;
  }

  /**
   * @param {Buffer} chunk
   * @throws where the peer breaks the protocol
   */
  read(chunk) {
    const bytes = this.#partial ? Buffer.concat([this.#partial, chunk]) : chunk;
    this.#partial = undefined;
    for (let at = 0; at < bytes.length;) {
      if (!this.#frame) at += this.#readHeader(bytes, at);
      const frame = this.#frame;
      if (!frame) return void (this.#partial = bytes.subarray(at));
      const piece = bytes.subarray(at, at + frame.missing);
      frame.pieces.push(piece);
      at += piece.length;
      if ((frame.missing -= piece.length) > 0) return;

      this.#frame = undefined;
      if (frame.opcode & CONTROL) {
        this.#onFrame(frame.opcode, joined(frame.pieces));
      } else if (frame.isFinal) {
        this.#message = undefined;
        this.#onFrame(Opcode.text, joined(frame.pieces));
      }
    }
  }

  /**
   * @param {Buffer} bytes
   * @param {number} at
   * @returns {number} the header's size, or 0 if it is not all there
   */
  #readHeader(bytes, at) {
    const short = bytes[at + 1] & ~MASKED;
    const size = short < LENGTH_16 ? 2 : short === LENGTH_16 ? 4 : LONGEST_HEADER;
    if (at + size > bytes.length) return 0;
    const length = size === 2 ? short : size === 4 ? bytes.readUInt16BE(at + 2) : Number(bytes.readBigUInt64BE(at + 2));
    const opcode = bytes[at] & 0x0f;
    const isFinal = Boolean(bytes[at] & FINAL);
    const isInPlace =
      opcode & CONTROL
        ? opcode <= Opcode.pong && isFinal && size === 2
        : opcode <= Opcode.binary && (opcode === Opcode.continuation) === Boolean(this.#message);
    if (!isInPlace || bytes[at] & RESERVED || bytes[at + 1] & MASKED) throw new Error("a frame is malformed");

    const whole = opcode & CONTROL ? { bytes: 0, pieces: [] } : (this.#message ??= { bytes: 0, pieces: [] });
    if ((whole.bytes += length) > MAX_MESSAGE_BYTES) throw new Error("a message is too long");
    this.#frame = { opcode, isFinal, missing: length, pieces: whole.pieces };
    return size;
  }
}

module.exports = { FrameReader, Opcode, encodeFrame };
