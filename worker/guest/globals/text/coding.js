import { codedError, wrongType } from "../errors.js";
import { bytesOf, joinBytes, types } from "../types.js";
import { defineInterface, toDictionary } from "../webidl.js";

const { decodeUtf8, isUtf8, utf8Length, writeUtf8 } = host;

/** @returns {typeof import("./web_encodings.js")} */
const webEncodings = () => host.load("webEncodings");

export class TextEncoder {
  #encoding = "utf-8";

  get encoding() {
    return this.#encoding;
  }

  encode(input = "") {
    void this.#encoding;
    const text = `${input}`;
    const bytes = new Uint8Array(utf8Length(text));
    writeUtf8(text, bytes);
    return bytes;
  }

  /**
   * @param {string} text
   * @param {Uint8Array} target
   */
  encodeInto(text, target) {
    void this.#encoding;
    const source = `${text}`;
    if (!types.isUint8Array(target)) throw wrongType("dest", "an instance of Uint8Array", target);
    const written = writeUtf8(source, target);
    return { read: written && decodeUtf8(target.subarray(0, written)).length, written };
  }
}

/**
 * How many of the last bytes start a character that more bytes could complete.
 * @param {Uint8Array} bytes
 */
function unfinishedLength(bytes) {
  const tail = bytes.subarray(-3);
  const at = tail.findLastIndex((byte) => byte < 0x80 || byte >= 0xc0);
  const [lead, count] = [tail[at], tail.length - at];
  if (!(lead >= 0xc2 && lead <= 0xf4) || count >= (lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4)) return 0;
  // V8 gives one U+FFFD for a start that is right so far, and more for one that is wrong already.
  return decodeUtf8(tail.subarray(at)).length === 1 ? count : 0;
}

/** UTF-8 on V8's decoder, which needs no tables. */
class Utf8Decoder {
  #isFatal;
  #keepsBom;
  #held = new Uint8Array(0);
  #isAtStart = true;

  /** @param {{ fatal: boolean, ignoreBOM: boolean }} options */
  constructor({ fatal, ignoreBOM }) {
    this.#isFatal = fatal;
    this.#keepsBom = ignoreBOM;
  }

  /** @type {(chunk: Uint8Array, options: { stream: boolean }) => string} */
  decode(chunk, { stream }) {
    const all = this.#held.length > 0 ? joinBytes([this.#held, chunk]) : chunk;
    const left = stream && all.length > 0 ? unfinishedLength(all) : 0;
    const bytes = left > 0 ? all.subarray(0, -left) : all;
    if (left > 0 || this.#held.length > 0) this.#held = new Uint8Array(all.subarray(all.length - left));
    const text = decodeUtf8(bytes);
    const dropsBom = this.#isAtStart && !this.#keepsBom && text[0] === "\ufeff";
    this.#isAtStart = !stream || (this.#isAtStart && text === "");
    if (this.#isFatal && text.includes("\ufffd") && !isUtf8(bytes)) throw new TypeError();
    return dropsBom ? text.slice(1) : text;
  }
}

export class TextDecoder {
  #encoding;
  #fatal;
  #ignoreBOM;
  /** @type {Pick<Utf8Decoder, "decode">} */
  #decoder;

  /** @param {{ fatal?: boolean, ignoreBOM?: boolean }} [options] */
  constructor(label = "utf-8", options = undefined) {
    const name = `${label}`;
    const { fatal, ignoreBOM } = toDictionary("options", options);
    const encoding = /^utf-?8$/i.test(name) ? "utf-8" : webEncodings().normalizeEncoding(name);
    if (!encoding || encoding === "replacement") {
      throw codedError(RangeError, "ERR_ENCODING_NOT_SUPPORTED", `The "${label}" encoding is not supported`);
    }
    this.#encoding = encoding;
    this.#fatal = !!fatal;
    this.#ignoreBOM = !!ignoreBOM;
    const settings = { fatal: this.#fatal, ignoreBOM: this.#ignoreBOM };
    this.#decoder =
      encoding === "utf-8" ? new Utf8Decoder(settings) : new (webEncodings().TextDecoder)(encoding, settings);
  }

  get encoding() {
    return this.#encoding;
  }
  get fatal() {
    return this.#fatal;
  }
  get ignoreBOM() {
    return this.#ignoreBOM;
  }

  /**
   * @param {ArrayBufferLike | ArrayBufferView} [input]
   * @param {{ stream?: boolean }} [options]
   */
  decode(input = new Uint8Array(0), options = undefined) {
    const bytes = bytesOf(input);
    if (!bytes) throw wrongType("input", "an instance of ArrayBuffer or ArrayBufferView", input);
    const stream = !!toDictionary("options", options).stream;
    try {
      return this.#decoder.decode(bytes, { stream });
    } catch (error) {
      if (!this.#fatal || !(error instanceof TypeError)) throw error;
      const message = `The encoded data was not valid for encoding ${this.#encoding}`;
      throw codedError(TypeError, "ERR_ENCODING_INVALID_ENCODED_DATA", message);
    }
  }
}

defineInterface(TextEncoder, "TextEncoder", ["encoding"]);
defineInterface(TextDecoder, "TextDecoder", ["encoding", "fatal", "ignoreBOM"]);
