// The native DuckDB of worker/sql/.

import * as native from "#duckdb";
import { readRows } from "./results.js";

/** @import { Shape } from "#duckdb" */

/**
 * @param {string} sql
 * @param {[Shape, unknown][]} [values]
 * @returns {Record<string, unknown>[]} the rows of the last statement
 */
export function run(sql, values) {
  native.run(sql, values);
  /** @type {Record<string, unknown>[]} */
  const rows = [];
  for (let chunk; (chunk = native.fetch());) readRows(chunk, rows);
  return rows;
}

/** @param {string} name */
export const quote = (name) => `"${name.replaceAll('"', '""')}"`;
