// The encodings of Buffer and crypto, on V8's native conversions. Like Node's, they refuse no input.

import { codedError } from "../errors.js";

/**
 * @typedef {object} Codec
 * @property {(text: string) => Uint8Array<ArrayBuffer>} encode
 * @property {(bytes: Uint8Array) => string} decode
 * @property {(text: string) => number} length of the encoded text; too high where that has stray characters
 * @property {(text: string, target: Uint8Array) => number} write what fits; gives the number of bytes
 */

const { decodeLatin1, decodeUtf8, utf8Length, writeLatin1, writeUtf8 } = host;

/** @type {(length: Codec["length"], write: Codec["write"], decode: Codec["decode"]) => Codec} */
const fromWriter = (length, write, decode) => ({
  length,
  write,
  decode,
  encode(text) {
    const bytes = new Uint8Array(length(text));
    write(text, bytes);
    return bytes;
  },
});

/** @type {(length: Codec["length"], encode: Codec["encode"], decode: Codec["decode"]) => Codec} */
const fromEncoder = (length, encode, decode) => ({
  length,
  encode,
  decode,
  write(text, target) {
    const bytes = encode(text).subarray(0, target.length);
    target.set(bytes);
    return bytes.length;
  },
});

/** @param {string} text */
function parseHex(text) {
  const end = text.search(/[^\da-f]/i);
  return Uint8Array.fromHex(text.slice(0, (end < 0 ? text.length : end) & ~1));
}

/** @param {string} text in either alphabet */
function parseBase64(text) {
  try {
    return Uint8Array.fromBase64(text, { alphabet: text.includes("-") || text.includes("_") ? "base64url" : "base64" });
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const digits = text
      .split("=", 1)[0]
      .replaceAll("-", "+")
      .replaceAll("_", "/")
      .replace(/[^A-Za-z\d+/]/g, "");
    return Uint8Array.fromBase64(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
  }
}

/** @param {string} text */
const base64Length = (text) => ((text.length - (text.endsWith("==") ? 2 : text.endsWith("=") ? 1 : 0)) * 3) >>> 2;

/** @type {Codec["write"]} */
function writeUtf16(text, target) {
  const count = Math.min(text.length, target.length >>> 1);
  for (let index = 0; index < count; index++) {
    const unit = text.charCodeAt(index);
    target[2 * index] = unit;
    target[2 * index + 1] = unit >>> 8;
  }
  return 2 * count;
}

/** @type {Codec["decode"]} */
function decodeUtf16(bytes) {
  const UNITS_AT_ONCE = 4096;
  const units = new Uint16Array(new Uint8Array(bytes).buffer, 0, bytes.length >>> 1);
  let text = "";
  for (let start = 0; start < units.length; start += UNITS_AT_ONCE) {
    text += Reflect.apply(String.fromCharCode, undefined, units.subarray(start, start + UNITS_AT_ONCE));
  }
  return text;
}

export const utf8 = fromWriter(utf8Length, writeUtf8, decodeUtf8);
export const latin1 = fromWriter((text) => text.length, writeLatin1, decodeLatin1);
const utf16 = fromWriter((text) => 2 * text.length, writeUtf16, decodeUtf16);

/** @type {Record<string, Codec | undefined>} */
const CODECS = Object.assign(Object.create(null), {
  utf8,
  "utf-8": utf8,
  latin1,
  binary: latin1,
  utf16le: utf16,
  "utf-16le": utf16,
  ucs2: utf16,
  "ucs-2": utf16,
  ascii: fromWriter(latin1.length, writeLatin1, (bytes) =>
    decodeLatin1(new Uint8Array(bytes).map((byte) => byte & 0x7f)),
  ),
  hex: fromEncoder(
    (text) => text.length >>> 1,
    parseHex,
    (bytes) => bytes.toHex(),
  ),
  base64: fromEncoder(base64Length, parseBase64, (bytes) => bytes.toBase64()),
  base64url: fromEncoder(base64Length, parseBase64, (bytes) =>
    bytes.toBase64({ alphabet: "base64url", omitPadding: true }),
  ),
});

/** @param {unknown} encoding */
export const findCodec = (encoding) =>
  typeof encoding === "string" ? (CODECS[encoding] ?? CODECS[encoding.toLowerCase()]) : undefined;

/** @param {unknown} encoding UTF-8 if undefined */
export function codecFor(encoding) {
  const codec = encoding === undefined ? utf8 : findCodec(`${encoding}`);
  if (!codec) throw codedError(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${encoding}`);
  return codec;
}
