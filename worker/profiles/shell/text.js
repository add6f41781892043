// just-bash joins the output of a loop's or a function's commands without regard to which gave bytes and which text.
// So all output is made text at once. Bytes that are not UTF-8 travel as lone surrogates, as in Python.

import { isUtf8 } from "node:buffer";
import { stdoutKind } from "just-bash";

const ESCAPED_BYTES = /([\udc80-\udcff]+)/u;

/** @param {Buffer} bytes */
export const textOf = (bytes) => (isUtf8(bytes) ? bytes.toString() : asEscapedBytes(bytes));

/** @param {string} latin1 one character for each byte */
export const bytesToText = (latin1) => textOf(Buffer.from(latin1, "latin1"));

/** @type {(result: import("just-bash").ExecResult) => import("just-bash").ExecResult} */
export const asText = (result) =>
  stdoutKind(result) === "bytes"
    ? {
        ...result,
        stdout: bytesToText(result.stdout),
        stdoutKind: "text",
        stdoutEncoding: undefined,
        internalOutputAccounting: undefined,
      }
    : result;

/** @param {Uint8Array} bytes */
export function asEscapedBytes(bytes) {
  const units = Uint16Array.from(bytes, (byte) => (byte < 0x80 ? byte : 0xdc00 + byte));
  return Buffer.from(units.buffer).toString("utf16le");
}

/** @param {string} text */
export function textToBytes(text) {
  if (text.isWellFormed()) return Buffer.from(text);
  return Buffer.concat(text.split(ESCAPED_BYTES).map((part, at) => Buffer.from(part, at % 2 ? "latin1" : "utf8")));
}

/** @param {string} text whose bytes that are not UTF-8 become U+FFFD */
export const readable = (text) => (text.isWellFormed() ? text : textToBytes(text).toString());
