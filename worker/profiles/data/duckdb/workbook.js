// A sheet of an xlsx workbook as CSV, so that the one table reader finds its header and its types.

/**
 * @import { Cell, Worksheet } from "exceljs"
 * @import { Notify } from "./inputs.js"
 */

// They hold no cells, and exceljs fails on some that other programs write.
const IGNORED_PARTS = ["drawing", "picture", "dataValidations", "conditionalFormatting", "tableParts", "extLst"];

/**
 * `ignoreNodes` does not reach the parts that are files of their own, such as charts and comments.
 * @param {any} xlsx a workbook's reader
 */
function ignoreAttachments(xlsx) {
  const { reconcile } = xlsx;
  xlsx.reconcile = (/** @type {any} */ model, /** @type {unknown} */ options) => {
    model.drawings = model.tables = {};
    model.worksheetRels = model.worksheetRels.map((/** @type {{ Type: string }[]} */ links) =>
      links?.filter(({ Type }) => Type.endsWith("/hyperlink")),
    );
    return reconcile.call(xlsx, model, options);
  };
}

/** @param {Date} date a spreadsheet's time, which has no zone, as if it were in UTC */
function dateText(date) {
  const [day, time] = date.toISOString().slice(0, -1).split("T");
  // A time alone lies on the day before the calendar starts.
  if (day < "1900") return time.replace(".000", "");
  return time === "00:00:00.000" ? day : `${day} ${time}`;
}

/**
 * @param {any} value
 * @returns {string | undefined} undefined for a formula that was never computed
 */
function valueText(value) {
  if (value instanceof Date) return dateText(value);
  if (value === null || typeof value !== "object") return String(value ?? "");
  if ("formula" in value || "sharedFormula" in value)
    return value.result === undefined ? undefined : valueText(value.result);
  if ("richText" in value) return value.richText.map((/** @type {{ text: string }} */ run) => run.text).join("");
  return valueText(value.error ?? value.text);
}

/**
 * Elapsed time, such as 36:00:00, which exceljs takes for a date.
 * @param {Date} date
 * @param {boolean} is1904 whether the workbook counts its days from that year
 */
function durationText(date, is1904) {
  const HOUR = 3_600_000;
  const elapsed = date.getTime() - (is1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30));
  const hours = String(Math.floor(Math.abs(elapsed) / HOUR)).padStart(2, "0");
  const rest = new Date(Math.abs(elapsed) % HOUR).toISOString().slice(13, -1).replace(".000", "");
  return `${elapsed < 0 ? "-" : ""}${hours}${rest}`;
}

/** @param {Cell} cell */
function cellText(cell) {
  // A title that is merged across the sheet would otherwise pass for a header.
  if (cell.isMerged && cell.master.col !== cell.col) return "";
  // `value` leaves out a result of 0 or false.
  const value = cell.formula && cell.result !== undefined ? cell.result : cell.value;
  if (value instanceof Date && /\[(?:h+|m+|s+)\]/i.test(cell.numFmt))
    return durationText(value, cell.workbook.properties.date1904);
  const text = valueText(value);
  // A code such as 01234 is often a number whose format adds the zeros.
  return /^0{2,}$/.test(cell.numFmt) && text && /^\d+$/.test(text) ? text.padStart(cell.numFmt.length, "0") : text;
}

/**
 * @param {Worksheet[]} sheets
 * @param {unknown} wanted a name, or a number from 1
 * @param {string} table
 * @param {Notify} notify
 */
function chooseSheet(sheets, wanted, table, notify) {
  /** @param {Worksheet[]} some */
  const list = (some) => some.map(({ name }) => JSON.stringify(name)).join(", ");
  /** @param {unknown} name */
  const named = (name) => sheets.find((sheet) => sheet.name.toLowerCase() === String(name).toLowerCase());
  if (wanted !== undefined) {
    const sheet = (typeof wanted === "number" ? sheets[wanted - 1] : undefined) ?? named(wanted);
    if (sheet) return sheet;
    throw new TypeError(`the workbook has no sheet ${JSON.stringify(wanted)}. It has ${list(sheets)}.`);
  }
  const filled = sheets.filter(
    (sheet) => sheet.state !== "hidden" && sheet.state !== "veryHidden" && sheet.actualRowCount > 0,
  );
  const sheet = named(table) ?? filled[0] ?? sheets[0];
  if (filled.length > 1 && sheet !== named(table)) {
    notify(`took the first of the sheets ${list(filled)}; { sheet } chooses another`);
  }
  return sheet;
}

/**
 * Each row of the sheet is a record, and all are as wide.
 * @param {Uint8Array} bytes
 * @param {unknown} wanted
 * @param {string} table
 * @param {Notify} notify
 */
export async function sheetAsCsv(bytes, wanted, table, notify) {
  const book = new (require("exceljs").Workbook)();
  ignoreAttachments(book.xlsx);
  await book.xlsx
    .load(/** @type {any} */ (bytes), { ignoreNodes: IGNORED_PARTS })
    .catch((/** @type {Error} */ error) => {
      throw new TypeError(`it cannot be read as an xlsx workbook: ${error.message}`, { cause: error });
    });
  if (book.worksheets.length === 0) throw new TypeError("it is a ZIP archive, but no xlsx workbook.");
  const sheet = chooseSheet(book.worksheets, wanted, table, notify);

  /** @type {string[][]} */
  const records = [];
  /** @type {string[]} */
  const uncomputed = [];
  let [first, width] = [Infinity, 0];
  sheet.eachRow((row, line) => {
    const fields = (records[line - 1] = /** @type {string[]} */ ([]));
    row.eachCell((cell, column) => {
      const text = cellText(cell);
      if (text === undefined) uncomputed.push(cell.address);
      if (!text) return;
      fields[column - 1] = `"${text.replaceAll('"', '""')}"`;
      [first, width] = [Math.min(first, column - 1), Math.max(width, column)];
    });
  });
  if (uncomputed.length > 0) {
    const more = uncomputed.length > 1 ? `, like ${uncomputed.length - 1} more` : "";
    notify(`the formula in ${uncomputed[0]} has no saved result${more}, and is read as null`);
  }
  return Array.from(records, (fields) => fields && Object.assign(fields, { length: width }).slice(first).join()).join(
    "\n",
  );
}
