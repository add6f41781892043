// Puts a script's tables into the database.

import { makeData, RecordBatch, Schema, Table as ArrowTable, tableToIPC } from "apache-arrow";
import { structParts, toArray } from "./arrays.js";
import { insert, quote, run } from "./engine.js";
import { newColumn } from "./rows.js";

/**
 * @typedef {"null" | "boolean" | "integer" | "long" | "huge" | "double" | "date" | "timestamp" | "text" | "bytes"
 *   | "list" | "struct"} Kind
 * @typedef {{ kind: Kind, members: Map<string, Column> }} Column a list's elements are its member ""
 * @typedef {{ names: string[], columns: Column[], forEachRow(visit: (values: unknown[]) => void): void }} Table
 */

const BATCH_ROWS = 8192;
const PLACEHOLDER = "(no columns)";

/** @type {Set<string>} the tables that came with no columns, as an empty array does */
const emptyTables = new Set();

export const forgetEmptyTables = () => emptyTables.clear();

/**
 * @param {string} name
 * @param {Table} table
 */
export function storeTable(name, table) {
  if (!name || name.includes("\0")) throw new TypeError("that is no name for a table.");
  const isEmpty = table.columns.length === 0;
  const { names, columns } = isEmpty ? { names: [PLACEHOLDER], columns: [newColumn()] } : table;
  run(`DROP TABLE IF EXISTS ${quote(name)}`);
  emptyTables.delete(name);

  let create = true;
  /** @type {unknown[][]} */
  let rows = [];
  const flush = () => {
    const arrays = columns.map((column, at) =>
      toArray(
        column,
        rows.map((row) => row[at] ?? null),
      ),
    );
    const data = makeData({ ...structParts(names, arrays), length: rows.length });
    insert(name, tableToIPC(new ArrowTable(new RecordBatch(new Schema(data.type.children), data)), "stream"), {
      create,
    });
    create = false;
    rows = [];
  };
  table.forEachRow((row) => rows.push(row) === BATCH_ROWS && flush());
  if (create || rows.length > 0) flush();

  // Nothing says whether these hold numbers or text, and this type passes for either.
  for (const untyped of names.filter((_, at) => columns[at].kind === "null" && !isEmpty)) {
    run(`ALTER TABLE ${quote(name)} ALTER ${quote(untyped)} TYPE "NULL" USING NULL`);
  }
  if (isEmpty) emptyTables.add(name);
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
