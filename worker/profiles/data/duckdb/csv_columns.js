// Works out the type of each column of a CSV from all of its cells, and reads the cells as that type.

import { widen } from "./rows.js";
import { isDate, isTimestamp } from "./values.js";

/** @import { Kind } from "./tables.js" */

// A leading zero or plus marks a code or a phone number, which stays text.
const INTEGER = /^-?(?:0|[1-9]\d*)$/;
// So does a long exponent without a sign, as in the id 7e301.
const WITH_POINT = /^-?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:e(?:\d{1,2}|[+-]\d{1,3}))?$/i;
// Four groups without decimals could be an IP address.
const WITH_COMMA = /^-?(?:(?:0|[1-9]\d*|[1-9]\d{0,2}(?:\.\d{3})+),\d+|[1-9]\d{0,2}(?:\.\d{3}){1,2})$/;

export class CsvColumn {
  /** @type {Kind} */
  kind = "null";
  #allowsComma;
  // Whether some cell is a number only with that decimal mark.
  #needsPoint = false;
  #needsComma = false;

  /** @param {string} delimiter Spreadsheets use semicolons where the comma is the decimal mark. */
  constructor(delimiter) {
    this.#allowsComma = delimiter === ";";
  }

  /** @param {string} field */
  observe(field) {
    const cell = this.kind === "text" ? "" : field.trim();
    if (cell) this.kind = widen(this.kind, this.#kindOf(cell));
  }

  /**
   * @param {string} cell
   * @returns {Kind}
   */
  #kindOf(cell) {
    if (INTEGER.test(cell)) {
      return cell.length < 16 ? "integer" : cell.length < 19 ? "long" : cell.length < 39 ? "huge" : "text";
    }
    const fitsPoint = WITH_POINT.test(cell) && Number.isFinite(Number(cell));
    const fitsComma = this.#allowsComma && WITH_COMMA.test(cell);
    this.#needsPoint ||= fitsPoint && !fitsComma;
    this.#needsComma ||= fitsComma && !fitsPoint;
    if (fitsPoint || fitsComma) return "double";
    if (/^(?:true|false)$/i.test(cell)) return "boolean";
    return isDate(cell) ? "date" : isTimestamp(cell) ? "timestamp" : "text";
  }

  /**
   * Call it once every cell has been observed. 1.234 follows the decimal mark of its column, or else of the table.
   * Where there is no one mark to follow, the column stays text.
   * @param {CsvColumn[]} columns
   */
  static settle(columns) {
    const numeric = columns.filter(({ kind }) => kind === "double");
    const showsPoint = numeric.some((column) => column.#needsPoint);
    const showsComma = numeric.some((column) => column.#needsComma);
    for (const column of numeric) {
      if (!column.#needsPoint && !column.#needsComma) {
        column.#needsPoint = showsPoint;
        column.#needsComma = showsComma;
      }
      if (column.#needsPoint === column.#needsComma) column.kind = "text";
    }
  }

  /** @param {string} field */
  read(field) {
    const cell = this.kind === "text" ? field : field.trim();
    if (cell === "") return null;
    if (this.kind === "boolean") return cell.toLowerCase() === "true";
    if (this.kind !== "double" && this.kind !== "integer") return cell;
    return Number(this.#needsComma ? cell.replaceAll(".", "").replace(",", ".") : cell);
  }
}
