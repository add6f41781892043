// Puts a script's tables into the database.

import * as native from "#duckdb";
import { quote, run } from "./engine.js";
import { toColumns } from "./rows.js";
import { noteOnText } from "./text_columns.js";

/** @import { Input } from "./inputs.js" */

const PLACEHOLDER = "(no columns)";

/** @type {Set<string>} the tables that came with no columns, as an empty array does */
const emptyTables = new Set();
let filesLent = 0;

export const forgetEmptyTables = () => emptyTables.clear();

/**
 * Nothing says whether these hold numbers or text, and this type passes for either.
 * @param {string} name
 * @param {string[]} columns
 */
function removeTypes(name, columns) {
  for (const column of columns) run(`ALTER TABLE ${quote(name)} ALTER ${quote(column)} TYPE "NULL" USING NULL`);
}

/**
 * @param {string} name
 * @param {unknown[]} rows
 * @param {string} sql that is about to read it
 * @returns {string[]} notes
 */
function storeRows(name, rows, sql) {
  const { shapes, columns } = toColumns(rows);
  if (shapes.length === 0) {
    native.storeColumns(quote(name), ["struct", "", ["null", PLACEHOLDER]], [Array.from(rows, () => null)]);
    emptyTables.add(name);
    return [];
  }
  native.storeColumns(quote(name), ["struct", "", ...shapes], columns);
  removeTypes(
    name,
    shapes.filter(([kind]) => kind === "null").map(([, column]) => column),
  );
  return shapes.flatMap(([kind, column], at) =>
    kind === "text" ? noteOnText(column, /** @type {(string | null)[]} */ (columns[at]), sql) : [],
  );
}

/**
 * @param {string} name
 * @param {Input} input
 * @param {string} sql that is about to read it
 * @returns {string[]} notes
 */
export function storeTable(name, input, sql) {
  if (!name || name.includes("\0")) throw new TypeError("that is no name for a table.");
  emptyTables.delete(name);
  if ("rows" in input) return storeRows(name, input.rows, sql);
  if ("parquet" in input) {
    // A new name each time, since DuckDB may cache what it knows of a file.
    const file = `'/lent/${++filesLent}.parquet'`;
    native.run(`CREATE OR REPLACE TABLE ${quote(name)} AS FROM read_parquet(${file})`, [], input.parquet);
    return [];
  }
  const [emptyColumns, notes] = native.storeCsv(quote(name), input.csv, input.flags);
  removeTypes(name, emptyColumns);
  return notes;
}

/**
 * An empty array has whichever columns a query asks for, so that no rows are no error.
 * @param {string} sql
 * @param {string} message of its error
 * @returns {boolean} whether to try again
 */
export function addMissingColumn(sql, message) {
  const missing = /^Binder Error: .*?[Cc]olumn (?:named )?"(.+?)"(?: not found| does not exist|\n|$)/.exec(
    message,
  )?.[1];
  // The statements before the one that failed must not run twice.
  if (!missing || /;\s*\S/.test(sql.replace(/'[^']*'/g, ""))) return false;
  for (const name of emptyTables) {
    if (!sql.toLowerCase().includes(name.toLowerCase())) continue;
    try {
      run(`ALTER TABLE ${quote(name)} ADD COLUMN ${quote(missing)} "NULL"`);
      run(`ALTER TABLE ${quote(name)} DROP COLUMN IF EXISTS ${quote(PLACEHOLDER)}`);
      return true;
    } catch {
      // It has that column already, or is gone.
    }
  }
  return false;
}
