// From what a script gives as a table to rows, CSV or Parquet. docs/sql.md has the forms and the options.

import { decode } from "#duckdb";
import { readJson } from "./json.js";
import { sheetAsCsv } from "./workbook.js";

/**
 * @typedef {[flag: string, value?: string]} Flag
 * @typedef {{ rows: unknown[] } | { csv: Uint8Array, flags: Flag[] } | { parquet: Uint8Array }} Input
 * @typedef {(note: string) => void} Notify
 */

/** The options of the table reader, and its names for them. */
const FLAGS = new Map([
  ["delimiter", "delimiter"],
  ["header", "no-header"],
  ["headerLine", "header-line"],
  ["lastLine", "last-line"],
  ["decimal", "decimal"],
  ["dateOrder", "date-order"],
  ["shortRows", "short-rows"],
  ["textColumns", "text-column"],
]);
const CSV_OPTIONS = ["encoding", ...FLAGS.keys()];

/** @type {Map<string, string[]>} the options of each */
const FORMATS = new Map([
  ["csv", CSV_OPTIONS],
  ["tsv", CSV_OPTIONS],
  ["json", ["encoding"]],
  ["jsonl", ["encoding"]],
  ["xlsx", ["sheet", "header", "headerLine", "lastLine", "dateOrder", "textColumns"]],
  ["parquet", []],
]);

const FORMS = "it must be an array of rows, text, bytes, { file: path } or { data: textOrBytes }.";

/** @type {(bytes: Uint8Array, from: number, to?: number) => string} */
const peek = (bytes, from, to) => String.fromCharCode(...bytes.subarray(from, to));

/** @param {unknown} data */
function bytesOf(data) {
  if (typeof data === "string") return Buffer.from(data);
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  if (data instanceof Uint8Array) return data;
  throw new TypeError(FORMS);
}

/**
 * @param {string} format
 * @param {Record<string, unknown>} options
 * @returns {Flag[]}
 */
function flagsFor(format, options) {
  const allowed = FORMATS.get(format);
  if (!allowed) throw new TypeError(`its format must be one of ${[...FORMATS.keys()].join(", ")}.`);
  return Object.entries(options).flatMap(([key, value]) => {
    if (value === undefined) return [];
    if (!allowed.includes(key)) {
      throw new TypeError(
        `${format} has no option ${JSON.stringify(key)}. It has ${["format", ...allowed].join(", ")}.`,
      );
    }
    const flag = FLAGS.get(key);
    if (key === "header" && typeof value !== "boolean") throw new TypeError("header must be true or false.");
    if (!flag || (key === "header" && value)) return [];
    return [value].flat().map((each) => /** @type {Flag} */ ([flag, String(each)]));
  });
}

/** @param {Uint8Array} bytes */
function binaryFormat(bytes) {
  const signature = peek(bytes, 0, 4);
  if (signature === "PK\x03\x04") return "xlsx";
  if (signature === "\xD0\xCF\x11\xE0") {
    throw new TypeError("it is an .xls workbook, or has a password. Save it as .xlsx without one, or as CSV.");
  }
  // A CSV's first column could have that name.
  return signature === "PAR1" && bytes[4] === 0x15 ? "parquet" : undefined;
}

/**
 * @param {Uint8Array} utf8
 * @param {string} file its name, if it has one
 */
function textFormat(utf8, file) {
  const start = peek(utf8, 0, 256);
  const extension = /\.(csv|tsv|tab|json|jsonl|ndjson)(?:\.gz)?$/i.exec(file)?.[1].toLowerCase();
  if (extension) return { tab: "tsv", ndjson: "jsonl" }[extension] ?? extension;
  return /^\s*(?:\{\s*["}]|\[\s*(?:[[{"\d-]|\]\s*$))/.test(start) ? "json" : "csv";
}

/**
 * @param {string} name of the table
 * @param {any} given
 * @param {Notify} notify
 * @returns {Input | Promise<Input>} a promise only for a workbook
 */
export function readInput(name, given, notify) {
  if (Array.isArray(given)) return { rows: given };
  const isDescribed = typeof given === "object" && given !== null && ("file" in given || "data" in given);
  const { file, data, format: named, ...options } = isDescribed ? given : { data: given };
  if (file !== undefined && data !== undefined) throw new TypeError("give file or data, not both.");
  if (Array.isArray(data)) throw new TypeError("rows take no options. Give the array itself.");

  let bytes = file === undefined ? bytesOf(data) : require("node:fs").readFileSync(file);
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) bytes = require("node:zlib").gunzipSync(bytes);
  const binary = named ?? binaryFormat(bytes);
  if (binary === "parquet" || binary === "xlsx") {
    const flags = flagsFor(binary, options);
    if (binary === "parquet") return { parquet: bytes };
    // The text is this library's own, so nothing about it needs guessing.
    flags.push(["delimiter", ","], ["decimal", "point"], ["counts-rows"]);
    return sheetAsCsv(bytes, options.sheet, name, notify).then((text) =>
      /[^,\n]/.test(text) ? { csv: Buffer.from(text), flags } : { rows: [] },
    );
  }

  // A string has been decoded already.
  const [utf8, notes] = decode(
    bytes,
    typeof data === "string" ? (data.includes("\0") ? "UTF-8" : undefined) : options.encoding,
  );
  notes.forEach(notify);
  const format = named ?? textFormat(utf8, String(file ?? ""));
  const flags = flagsFor(format, options);
  if (utf8.every((byte) => byte <= 0x20)) return { rows: [] };
  if (format === "json" || format === "jsonl") return { rows: readJson(new TextDecoder().decode(utf8), format) };
  if (typeof data === "string" && /^[^\n,;]{1,255}\.(?:[ct]sv|jsonl?|ndjson|xlsx|parquet|gz)$/i.test(data)) {
    throw new TypeError(`a string is a table's content. For a file, give { file: ${JSON.stringify(data)} }.`);
  }
  return { csv: utf8, flags: format === "tsv" ? [...flags, ["tsv"]] : flags };
}
