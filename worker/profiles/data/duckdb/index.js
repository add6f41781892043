import { csvTable } from "./csv.js";
import { open, run, started } from "./engine.js";
import { explain } from "./errors.js";
import { readRows } from "./results.js";
import { rowsTable } from "./rows.js";
import { addMissingColumn, forgetEmptyTables, storeTable } from "./tables.js";

export { connect } from "./engine.js";

let hasStarted = false;
started.then(() => (hasStarted = true));

/** @param {unknown} content */
function tableOf(content) {
  if (Array.isArray(content)) return rowsTable(content);
  if (typeof content === "string" || content instanceof Uint8Array) return csvTable(content);
  throw new TypeError("it must be an array of rows, or CSV text.");
}

/** @param {string} sql */
function runOverEmptyTables(sql) {
  for (;;) {
    try {
      return run(sql);
    } catch (/** @type {any} */ error) {
      if (!addMissingColumn(sql, error.message)) throw error;
    }
  }
}

/**
 * Runs SQL, and gives the rows of its last statement. Tables last until the job or its session ends.
 * @param {string} sql
 * @param {Record<string, object[] | string | Uint8Array>} [tables] each replaces any other of its name
 * @returns {Promise<Record<string, unknown>[]>}
 */
export async function query(sql, tables) {
  const isByName = tables == null || (typeof tables === "object" && !(Symbol.iterator in tables));
  if (typeof sql !== "string" || !isByName) {
    throw new TypeError('Give SQL, and tables by name: query("SELECT * FROM sales", { sales: rowsOrCsvText }).');
  }
  // Otherwise nothing is awaited, so that the caller is still on the stack of any error.
  if (!hasStarted) await started;
  for (const [name, content] of Object.entries(tables ?? {})) {
    try {
      storeTable(name, tableOf(content));
    } catch (/** @type {any} */ error) {
      throw explain(error, `Cannot load the table ${JSON.stringify(name)}: `);
    }
  }
  try {
    return readRows(runOverEmptyTables(sql));
  } catch (/** @type {any} */ error) {
    throw explain(error, "");
  }
}

/** Drops every table, and undoes every setting. */
export async function reset() {
  await started;
  forgetEmptyTables();
  open();
}
