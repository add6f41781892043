// Reads CSV with a header line. DuckDB's own reader guesses from a sample, may skip lines that it takes for
// a preamble, and wants 32 MB for the smallest file.

import Papa from "papaparse";
import { columnNames, newColumn, widen } from "./rows.js";
import { isDate, isTimestamp } from "./values.js";

/** @import { Kind, Table } from "./tables.js" */

const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLE_RECORDS = 20;

// A leading zero or plus marks a code or a phone number, which stays text.
const INTEGER = /^-?(?:0|[1-9]\d*)$/;
const DOUBLE = /^-?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,2})?$/i;
const DECIMAL_COMMA = /^-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:\.\d{3})+),\d+$/;

/** @param {string | Uint8Array} content */
function decode(content) {
  if (typeof content === "string") return content;
  const encoding = { 0xfffe: "utf-16le", 0xfeff: "utf-16be" }[(content[0] << 8) | content[1]];
  if (!encoding && content.includes(0)) throw new TypeError("the bytes are not CSV. Parquet and XLSX cannot be read.");
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(content);
  } catch {
    return new TextDecoder("windows-1252").decode(content);
  }
}

/**
 * @param {string} text
 * @param {string} delimiter
 * @param {(fields: string[], problem: string | undefined) => void} visit
 */
function forEachRecord(text, delimiter, visit, preview = 0) {
  Papa.parse(text, {
    delimiter,
    // Splitting at LF alone also reads a file whose line endings are mixed.
    newline: text.includes("\n") ? "\n" : "\r",
    preview,
    fastMode: false,
    step: (/** @type {{ data: string[], errors: { message: string }[] }} */ { data: fields, errors }) => {
      const last = fields.length - 1;
      if (fields[last].endsWith("\r")) fields[last] = fields[last].slice(0, -1);
      if (last > 0 || fields[0] !== "") visit(fields, errors[0]?.message);
    },
  });
}

/**
 * The one that splits the header into the most fields, and best if the next records agree.
 * @param {string} text
 */
function findDelimiter(text) {
  const scores = DELIMITERS.map((delimiter) => {
    /** @type {number[]} */
    const widths = [];
    forEachRecord(text.slice(0, 2 ** 16), delimiter, ({ length }) => widths.push(length), SAMPLE_RECORDS);
    const agreeing = widths.filter((width) => width === widths[0]).length / widths.length;
    return widths[0] > 1 ? agreeing * 1e6 + widths[0] : 0;
  });
  return DELIMITERS[scores.indexOf(Math.max(...scores))];
}

/**
 * @param {string} cell
 * @param {string} delimiter
 * @returns {Kind}
 */
function kindOf(cell, delimiter) {
  if (INTEGER.test(cell)) {
    return cell.length < 16 ? "integer" : cell.length < 19 ? "long" : cell.length < 39 ? "huge" : "text";
  }
  if (DOUBLE.test(cell) || (delimiter === ";" && DECIMAL_COMMA.test(cell))) return "double";
  if (/^(?:true|false)$/i.test(cell)) return "boolean";
  return isDate(cell) ? "date" : isTimestamp(cell) ? "timestamp" : "text";
}

/** @type {(field: string, kind: Kind) => unknown} */
function valueOf(field, kind) {
  const cell = kind === "text" ? field : field.trim();
  if (cell === "") return null;
  if (kind === "boolean") return cell.toLowerCase() === "true";
  if (kind !== "double" && kind !== "integer") return cell;
  return Number(cell.includes(",") ? cell.replaceAll(".", "").replace(",", ".") : cell);
}

/**
 * Reads the text twice, for the types and for the values, so that its cells are never all in memory.
 * @param {string | Uint8Array} content
 * @returns {Table}
 */
export function csvTable(content) {
  const whole = decode(content);
  const [preamble = "", declared] = /^\uFEFF?(?:sep=(.)\r?\n)?/.exec(whole) ?? [];
  const text = whole.slice(preamble.length);
  const delimiter = declared ?? findDelimiter(text);

  /** @type {string[]} */
  let header = [];
  /** @param {(fields: string[]) => void} visit */
  const forEachDataRecord = (visit) => {
    let count = 0;
    forEachRecord(text, delimiter, (fields, problem) => {
      if (problem) throw new TypeError(`record ${count + 1} of the CSV is broken. ${problem}.`);
      if (count++ === 0) return void (header = fields);
      if (fields.length > header.length && fields.slice(header.length).some(Boolean)) {
        throw new TypeError(
          `record ${count} of the CSV has ${fields.length} fields, but its header has ${header.length}.`,
        );
      }
      visit(fields);
    });
  };

  /** @type {Kind[]} */
  const kinds = [];
  forEachDataRecord((fields) => {
    for (let at = 0; at < fields.length; at++) {
      const cell = kinds[at] === "text" ? "" : fields[at].trim();
      if (cell) kinds[at] = widen(kinds[at] ?? "null", kindOf(cell, delimiter));
    }
  });
  const columns = header.map((_, at) => ({ ...newColumn(), kind: kinds[at] ?? "null" }));
  return {
    names: columnNames(header.map((name) => name.trim())),
    columns,
    forEachRow: (visit) =>
      forEachDataRecord((fields) => visit(columns.map(({ kind }, at) => valueOf(fields[at] ?? "", kind)))),
  };
}
