// The native DuckDB of worker/sql/.

import * as native from "#duckdb";
import { readRows } from "./results.js";

/** @import { Shape } from "#duckdb" */

// DuckDB truncates to a TIMESTAMP even where the part is a day or longer. This gives a DATE there, so that a month is
// "2024-02-01" in any time zone. The choice of type is made while the query is bound, so a part that varies by row
// gives a timestamp. The type of date_part tells the two apart: it is DOUBLE only for a constant 'epoch'.
const SAMPLE = "TIMESTAMP '2001-02-03 04:05:06'";
const IS_CONSTANT_AND_LONG = `typeof(date_part(
  CASE WHEN hour(system.main.date_trunc(part, ${SAMPLE})) = 0 THEN 'epoch' ELSE 'year' END, ${SAMPLE})) = 'DOUBLE'`;
const TRUNCATED = `cast_to_type(system.main.date_trunc(part, value), struct_extract(
  { day: NULL::DATE, finer: system.main.date_trunc(part, value) },
  CASE WHEN typeof(value) <> 'INTERVAL' AND ${IS_CONSTANT_AND_LONG} THEN 'day' ELSE 'finer' END))`;

const MACROS = `
  CREATE MACRO date_trunc(part, value) AS ${TRUNCATED};
  CREATE MACRO datetrunc(part, value) AS ${TRUNCATED};
  CREATE MACRO get_current_time() AS current_localtime();`;

/** Starts over with an empty database. */
export function open() {
  native.open();
  native.run(MACROS);
}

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
