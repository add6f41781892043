import { checkType, codedError, wrongType } from "../errors.js";
import { presentAs } from "../inspect.js";
import { bytesOf, types } from "../types.js";

const { decodeUtf8, utf8Length, writeUtf8 } = host;

/** @returns {typeof import("./web_encodings.js")} */
const webEncodings = () => host.load("webEncodings");

export class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(input = "") {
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
    checkType("src", text, "string");
    if (!types.isUint8Array(target)) throw wrongType("dest", "an instance of Uint8Array", target);
    const written = writeUtf8(text, target);
    return { read: decodeUtf8(target.subarray(0, written)).length, written };
  }
}

/** V8 decodes whole UTF-8 texts. Streams, other encodings and faults go to the full decoder. */
export class TextDecoder {
  #encoding;
  #fatal;
  #ignoreBOM;
  /** @type {{ decode(bytes: Uint8Array, options: { stream: boolean }): string } | undefined} */
  #full;

  /** @param {{ fatal?: boolean, ignoreBOM?: boolean }} [options] */
  constructor(label = "utf-8", options = undefined) {
    const name = `${label}`.toLowerCase();
    const encoding = name === "utf-8" || name === "utf8" ? "utf-8" : webEncodings().normalizeEncoding(name);
    if (!encoding || encoding === "replacement") {
      throw codedError(RangeError, "ERR_ENCODING_NOT_SUPPORTED", `The "${label}" encoding is not supported`);
    }
    this.#encoding = encoding;
    this.#fatal = !!options?.fatal;
    this.#ignoreBOM = !!options?.ignoreBOM;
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
    const stream = !!options?.stream;
    if (this.#encoding === "utf-8" && !stream && !this.#full) {
      const text = decodeUtf8(bytes);
      if (!this.#fatal || !text.includes("\ufffd"))
        return text[0] === "\ufeff" && !this.#ignoreBOM ? text.slice(1) : text;
    }

    this.#full ??= new (webEncodings().TextDecoder)(this.#encoding, { fatal: this.#fatal, ignoreBOM: this.#ignoreBOM });
    try {
      return this.#full.decode(bytes, { stream });
    } catch (error) {
      if (!this.#fatal || !(error instanceof TypeError)) throw error;
      const message = `The encoded data was not valid for encoding ${this.#encoding}`;
      throw codedError(TypeError, "ERR_ENCODING_INVALID_ENCODED_DATA", message);
    }
  }
}

presentAs(TextEncoder, "TextEncoder", ["encoding"]);
presentAs(TextDecoder, "TextDecoder", ["encoding", "fatal", "ignoreBOM"]);
