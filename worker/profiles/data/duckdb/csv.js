// Reads CSV with a header line. DuckDB's own reader guesses from a sample, may skip lines that it takes for
// a preamble, and wants 32 MB for the smallest file.

import Papa from "papaparse";
import { CsvColumn } from "./csv_columns.js";
import { columnNames, newColumn } from "./rows.js";

/** @import { Table } from "./tables.js" */

const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLE_RECORDS = 20;

/** @param {string} field */
const isFilled = (field) => field.trim() !== "";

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
      if (errors.length > 0 || fields.some(isFilled)) visit(fields, errors[0]?.message);
    },
  });
}

/**
 * @param {string} text
 * @param {string} delimiter
 */
function firstRecords(text, delimiter) {
  /** @type {string[][]} */
  const records = [];
  forEachRecord(text.slice(0, 2 ** 16), delimiter, (fields) => records.push(fields), SAMPLE_RECORDS);
  return records;
}

/**
 * The one that splits the header into the most fields, and best if the next records agree.
 * @param {string} text
 */
function findDelimiter(text) {
  const scores = DELIMITERS.map((delimiter) => {
    const widths = firstRecords(text, delimiter).map(({ length }) => length);
    const agreeing = widths.filter((width) => width === widths[0]).length / widths.length;
    return widths[0] > 1 ? agreeing * 1e6 + widths[0] : 0;
  });
  return DELIMITERS[scores.indexOf(Math.max(...scores))];
}

/**
 * A title has one field, or one and the empty ones with which a spreadsheet pads it, above wider records.
 * @param {string[][]} records
 */
function startsWithTitle([first, ...rest]) {
  if (rest.length < 2 || first.length === 2 || first.slice(1).some(isFilled)) return false;
  return rest.slice(-2).every((fields) => fields.filter(isFilled).length > 1);
}

/**
 * @param {string} text
 * @param {string} delimiter
 * @param {boolean} isDeclared
 */
function refuseTitle(text, delimiter, isDeclared) {
  const [first = []] = firstRecords(text, delimiter);
  // A title that holds no delimiter hides which one the table has.
  const candidates = first.length === 1 && !isDeclared ? DELIMITERS : [delimiter];
  if (!candidates.some((candidate) => startsWithTitle(firstRecords(text, candidate)))) return;
  throw new TypeError(
    `its first line, ${JSON.stringify(first[0].slice(0, 40))}, looks like a title. Start the CSV at its header, ` +
      'or with the line "sep=," if it has only this column.',
  );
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
  refuseTitle(text, delimiter, declared !== undefined);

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

  /** @type {CsvColumn[]} */
  const observed = [];
  /** @param {number} at */
  const columnAt = (at) => (observed[at] ??= new CsvColumn(delimiter));
  forEachDataRecord((fields) => fields.forEach((field, at) => columnAt(at).observe(field)));
  const columns = header.map((_, at) => columnAt(at));
  CsvColumn.settle(columns);

  // A writer that puts a space after each delimiter does so in the header too.
  const isPadded = header.length > 1 && header.slice(1).every((name) => name.startsWith(" "));
  const cellOf = (field = "") => (isPadded ? field.trim() : field);
  return {
    names: columnNames(header.map((name) => name.trim())),
    columns: columns.map(({ kind }) => ({ ...newColumn(), kind })),
    forEachRow: (visit) =>
      forEachDataRecord((fields) => visit(columns.map((column, at) => column.read(cellOf(fields[at]))))),
  };
}
