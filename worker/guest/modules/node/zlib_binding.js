// The handles that Node's `zlib` drives, on the worker's codecs.

import { checkInteger, codedError } from "../../globals/errors.js";
import { utf8 } from "../../globals/text/codecs.js";
import { setImmediate } from "../../globals/timers.js";
import { bytesOf } from "../../globals/types.js";
import { fact } from "./facts.js";

/** @type {Record<string, number>} */
const constants = fact("zlib");
const { BROTLI_OPERATION_FINISH, DEFLATE, DEFLATERAW, GUNZIP, GZIP, INFLATERAW, UNZIP, Z_BUF_ERROR, Z_FINISH } =
  constants;
const GZIP_MAGIC = 0x1f;
const UNSET = 2 ** 32 - 1;

/** @typedef {[flush: number, input: ArrayBufferView, start: number, size: number, output: Uint8Array, at: number, room: number]} Write */

/** @type {(pattern: RegExp, number: number) => string} */
const nameOf = (pattern, number) =>
  Object.keys(constants).find((name) => pattern.test(name) && constants[name] === number) ?? "Z_UNKNOWN_ERROR";

/** @param {Uint32Array} values by key, of which most are not set */
function pairsOf(values) {
  const pairs = [];
  for (let key = 0; key < values.length; key++) if (values[key] !== UNSET) pairs.push(key, values[key]);
  return Int32Array.from(pairs);
}

/**
 * @typedef {object} Format
 * @property {() => CodecHandle | undefined} open
 * @property {(error: number) => string} codeOf
 * @property {number} [finish] the flush after which a decompressor must have reached the end
 * @property {(next: number, first: number) => boolean} [continuesWith] whether that byte starts another member
 */

class Handle {
  /** @type {(message: string, errno: number, code: string) => void} zlib sets it */
  onerror = () => {};
  /** @type {CodecHandle | undefined} */
  #codec;
  #hasEnded = false;
  /** @type {number | undefined} */
  #firstByte;
  #format = /** @type {Format} */ ({});
  /** @type {Uint32Array} the room and the input that the last write left */
  #state = new Uint32Array(0);
  /** @type {Function} */
  #onWritten = () => {};

  /**
   * @param {Format} format
   * @param {Uint32Array} state
   * @param {Function} onWritten
   */
  start(format, state, onWritten) {
    this.#format = format;
    this.#state = state;
    this.#onWritten = onWritten;
    this.reset();
  }

  reset() {
    this.close();
    this.#hasEnded = false;
    this.#codec = this.#format.open();
    if (!this.#codec) throw codedError(Error, "ERR_ZLIB_INITIALIZATION_FAILED", "Initialization failed");
  }

  close() {
    if (this.#codec) host.closeCodec(this.#codec);
    this.#codec = undefined;
  }

  /** @type {(level: number, strategy: number) => void} */
  params(level, strategy) {
    if (this.#codec) host.setCodecLevel(this.#codec, level, strategy);
  }

  /** @param {Write} values */
  write(...values) {
    setImmediate(() => (!this.#codec || this.#work(values)) && this.#onWritten());
  }

  /**
   * Packages that call this take a result for the state, as in Node 8.
   * @param {Write} values
   */
  writeSync(...values) {
    this.#work(values);
  }

  /**
   * @param {Write} write
   * @returns {boolean} false after an error
   */
  #work([flush, chunk, start, size, buffer, at, room]) {
    const { codeOf, continuesWith, finish } = this.#format;
    const bytes = /** @type {Uint8Array} */ (bytesOf(chunk));
    let input = new Uint8Array(bytes.buffer, bytes.byteOffset + start, size);
    let output = new Uint8Array(buffer.buffer, buffer.byteOffset + at, room);
    this.#firstByte ??= input[0];
    do {
      if (this.#hasEnded && input.length > 0 && continuesWith?.(input[0], this.#firstByte)) this.reset();
      if (this.#hasEnded) break;
      const step = host.stepCodec(/** @type {CodecHandle} */ (this.#codec), flush, input, output);
      if (step[3] !== 0) return this.#fail(step[4], step[3], codeOf(step[3]));
      input = input.subarray(step[0]);
      output = output.subarray(step[1]);
      this.#hasEnded = step[2];
    } while (this.#hasEnded && output.length > 0);
    if (flush === finish && !this.#hasEnded && output.length > 0) {
      return this.#fail("unexpected end of file", Z_BUF_ERROR, "Z_BUF_ERROR");
    }
    this.#state[0] = output.length;
    this.#state[1] = input.length;
    return true;
  }

  /** @type {(message: string, errno: number, code: string) => boolean} */
  #fail(message, errno, code) {
    this.onerror(message, errno, code);
    return false;
  }
}

/** @param {ArrayBufferView | undefined} dictionary which the script may change later */
const copyOf = (dictionary) => dictionary && new Uint8Array(/** @type {Uint8Array} */ (bytesOf(dictionary)));

export class Zlib extends Handle {
  #mode;

  /** @param {number} mode */
  constructor(mode) {
    super();
    this.#mode = mode;
  }

  /** @type {(bits: number, level: number, memory: number, strategy: number, state: Uint32Array, done: Function, dictionary: ArrayBufferView | undefined, isOneMember: boolean) => void} */
  init(bits, level, memory, strategy, state, done, dictionary, isOneMember) {
    const mode = this.#mode;
    const compresses = [DEFLATE, DEFLATERAW, GZIP].includes(mode);
    // zlib takes the format from these bits too.
    const formats = {
      [GZIP]: bits + 16,
      [GUNZIP]: bits + 16,
      [UNZIP]: bits + 32,
      [DEFLATERAW]: -bits,
      [INFLATERAW]: -bits,
    };
    const parameters = pairsOf(Uint32Array.of(formats[mode] ?? bits, level, memory, strategy));
    const words = copyOf(dictionary);
    const format = {
      open: () => host.openCodec("zlib", compresses, parameters, words),
      codeOf: (/** @type {number} */ error) => nameOf(/^Z_(?:\w+_ERROR|NEED_DICT|ERRNO)$/, error),
      finish: compresses ? undefined : Z_FINISH,
      // Zeros after a gzip file are padding.
      continuesWith: (/** @type {number} */ next, /** @type {number} */ first) =>
        (mode === GUNZIP || mode === UNZIP) && first === GZIP_MAGIC && next !== 0 && !isOneMember,
    };
    this.start(format, state, done);
  }
}

/** @param {boolean} compresses */
const brotli = (compresses) =>
  class extends Handle {
    /** @type {(values: Uint32Array, state: Uint32Array, done: Function, dictionary?: ArrayBufferView) => void} */
    init(values, state, done, dictionary) {
      const [parameters, words] = [pairsOf(values), copyOf(dictionary)];
      const format = {
        open: () => host.openCodec("brotli", compresses, parameters, words),
        codeOf: (/** @type {number} */ error) =>
          compresses
            ? "ERR_BROTLI_COMPRESSION_FAILED"
            : nameOf(/^BROTLI_DECODER_ERROR/, error).replace("BROTLI_DECODER", "ERR_"),
        finish: compresses ? undefined : BROTLI_OPERATION_FINISH,
      };
      this.start(format, state, done);
    }
  };

/** @param {boolean} compresses */
const zstd = (compresses) =>
  class extends Handle {
    /** @type {(values: Uint32Array, size: number | undefined, state: Uint32Array, done: Function, dictionary: ArrayBufferView | undefined, isOneFrame: boolean) => void} */
    init(values, size, state, done, dictionary, isOneFrame) {
      if (size !== undefined) checkInteger("pledgedSrcSize", size, 0, Number.MAX_SAFE_INTEGER);
      const [parameters, words] = [pairsOf(values), copyOf(dictionary)];
      const format = {
        open: () => host.openCodec("zstd", compresses, parameters, words, size),
        codeOf: (/** @type {number} */ error) => nameOf(/^ZSTD_error_/, error),
        finish: compresses ? undefined : constants.ZSTD_e_end,
        // The first byte of a frame, or of one that is to be skipped.
        continuesWith: (/** @type {number} */ next) => !compresses && !isOneFrame && (next === 0x28 || next >> 4 === 5),
      };
      this.start(format, state, done);
    }
  };

export const BrotliEncoder = brotli(true);
export const BrotliDecoder = brotli(false);
export const ZstdCompress = zstd(true);
export const ZstdDecompress = zstd(false);

/** @type {(data: string | ArrayBufferView, before: number) => number} */
export const crc32 = (data, before) => host.crc32(typeof data === "string" ? utf8.encode(data) : data, before);
