// The buffer package, with its conversions of text replaced by native ones and the gaps to Node filled.

import { Buffer as PackagedBuffer } from "buffer/index.js";
import { checkInteger, checkType, wrongType } from "../globals/errors.js";
import { inspect } from "../globals/inspect.js";
import { codecFor, findCodec, utf8 } from "../globals/text/codecs.js";
import { bytesOf } from "../globals/types.js";

// Bundling numbers the names that clash.
/** @type {any} */
export const Buffer = Object.defineProperty(PackagedBuffer, "name", { value: "Buffer" });

const { from, byteLength, prototype } = Buffer;
const { setPrototypeOf } = Object;
const INSPECT_MAX_BYTES = 50;
const MAX_LENGTH = 2 ** 31 - 1;
const MAX_STRING_LENGTH = 2 ** 29 - 24;

/** @type {(bytes: Uint8Array, start: number, end: number) => Uint8Array} */
const part = (bytes, start, end) =>
  start === 0 && end === bytes.length ? bytes : new Uint8Array(bytes.buffer, bytes.byteOffset + start, end - start);

/** @type {(index: unknown, least: number, most: number) => number} */
const clamped = (index, least, most) => Math.min(Math.max(Math.trunc(Number(index)) || 0, least), most);

Object.assign(Buffer, {
  /** @type {(value: unknown, encodingOrOffset?: unknown, length?: number) => Uint8Array} */
  from(value, encodingOrOffset, length) {
    if (typeof value === "string") {
      const encoding = typeof encodingOrOffset === "string" && encodingOrOffset ? encodingOrOffset : undefined;
      return setPrototypeOf(codecFor(encoding).encode(value), prototype);
    }
    if (value !== null && typeof value === "object") return from(value, encodingOrOffset, length);
    throw wrongType(
      "value",
      "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object",
      value,
    );
  },
  /** @type {(...bytes: number[]) => Uint8Array} */
  of: (...bytes) => from(bytes),
  /** @type {(view: Uint8Array, offset?: number, length?: number) => Uint8Array} */
  copyBytesFrom: (view, offset = 0, length = Infinity) => from(bytesOf(view.subarray(offset, offset + length))),
  /** @type {(value: unknown, encoding?: string) => number} */
  byteLength: (value, encoding) =>
    typeof value === "string" ? (findCodec(encoding) ?? utf8).length(value) : byteLength(value),
  /** @param {unknown} encoding */
  isEncoding: (encoding) => findCodec(encoding) !== undefined,
  /** @param {unknown} value */
  isBuffer: (value) => value instanceof Buffer,
});

/** @type {Record<PropertyKey, Function> & ThisType<Uint8Array>} */
const methods = {
  /**
   * @param {string} [encoding]
   * @param {number} [start]
   * @param {number} [end]
   */
  toString(encoding, start, end) {
    const first = clamped(start, 0, this.length);
    const last = end === undefined ? this.length : clamped(end, first, this.length);
    return first === last ? "" : codecFor(encoding).decode(part(this, first, last));
  },

  /**
   * @param {string} text
   * @param {any[]} rest an offset, a length and an encoding, of which the first two may be left out
   */
  write(text, ...rest) {
    checkType("string", text, "string");
    const encodingAt = typeof rest[0] === "string" ? 0 : typeof rest[1] === "string" ? 1 : 2;
    const [offset = 0, length = this.length] = rest.slice(0, encodingAt);
    checkInteger("offset", offset, 0, this.length);
    checkInteger("length", length, 0, this.length);
    return codecFor(rest[encodingAt] || undefined).write(
      text,
      part(this, offset, Math.min(offset + length, this.length)),
    );
  },

  [inspect.custom]() {
    const shown = part(this, 0, Math.min(this.length, INSPECT_MAX_BYTES))
      .toHex()
      .replace(/..(?!$)/g, "$& ");
    const left = this.length - INSPECT_MAX_BYTES;
    return `<Buffer ${shown}${left > 0 ? ` ... ${left} more byte${left > 1 ? "s" : ""}` : ""}>`;
  },
};
Object.assign(prototype, methods, { toLocaleString: methods.toString, inspect: methods[inspect.custom] });

// Undocumented, and packages call them.
for (const encoding of ["ascii", "base64", "base64url", "hex", "latin1", "ucs2", "utf8"]) {
  /** @type {(this: Uint8Array, start?: number, end?: number) => string} */
  prototype[`${encoding}Slice`] = function (start, end) {
    return Reflect.apply(methods.toString, this, [encoding, start, end]);
  };
  /** @type {(this: Uint8Array, text: string, offset?: number, length?: number) => number} */
  prototype[`${encoding}Write`] = function (text, offset, length) {
    return Reflect.apply(methods.write, this, [text, offset, length, encoding]);
  };
}
for (const name of ["readBigUInt64BE", "readBigUInt64LE", "writeBigUInt64BE", "writeBigUInt64LE"]) {
  prototype[name.replace("UInt", "Uint")] = prototype[name];
}

/** @param {unknown} input */
function inputBytes(input) {
  const bytes = bytesOf(input);
  if (!bytes) throw wrongType("input", "an instance of ArrayBuffer, Buffer, or TypedArray", input);
  return bytes;
}

const buffer = {
  Buffer,
  INSPECT_MAX_BYTES,
  constants: { MAX_LENGTH, MAX_STRING_LENGTH },
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  /** @param {unknown} input */
  isAscii: (input) => inputBytes(input).every((byte) => byte < 0x80),
  /** @param {unknown} input */
  isUtf8: (input) => host.isUtf8(inputBytes(input)),
  get Blob() {
    return host.loadGlobal("Blob");
  },
  get File() {
    return host.loadGlobal("File");
  },
  get atob() {
    return host.load("base64").atob;
  },
  get btoa() {
    return host.load("base64").btoa;
  },
};

export default buffer;
