// Works out the columns of an array of rows. Every value counts, so none fails to fit.

import { distinct } from "./results.js";
import { isDate, isTimestamp } from "./values.js";

/** @import { Column, Kind, Table } from "./tables.js" */

const DEEPEST = 32;

/**
 * @param {any} value which is not null
 * @returns {Kind}
 */
function kindOf(value) {
  switch (typeof value) {
    case "boolean":
      return "boolean";
    case "number":
      return Number.isSafeInteger(value) ? "integer" : "double";
    case "bigint":
      if (Number.isSafeInteger(Number(value))) return "integer";
      return BigInt.asIntN(64, value) === value
        ? "long"
        : value < 10n ** 38n && value > -(10n ** 38n)
          ? "huge"
          : "text";
    case "string":
      return isDate(value) ? "date" : isTimestamp(value) ? "timestamp" : "text";
    default:
      if (value instanceof Uint8Array) return "bytes";
      return Array.isArray(value) ? "list" : "struct";
  }
}

/** Each chain goes from narrow to wide. No double holds a long integer, so those two meet in text. */
const WIDENINGS = [
  ["integer", "double"],
  ["integer", "long", "huge"],
  ["date", "timestamp"],
];

/**
 * The narrowest kind that holds both.
 * @type {(first: Kind, second: Kind) => Kind}
 */
export function widen(first, second) {
  if (first === second || first === "null") return second;
  const chain = WIDENINGS.find((kinds) => kinds.includes(first) && kinds.includes(second));
  return !chain ? "text" : chain.indexOf(first) > chain.indexOf(second) ? first : second;
}

/**
 * Much as JSON would see it: a Date is its text, and what JSON leaves out is null.
 * @param {any} value
 */
export function plain(value) {
  if (typeof value === "function" || typeof value === "symbol") return null;
  if (value === null || typeof value !== "object" || value instanceof Uint8Array) return value ?? null;
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set || ArrayBuffer.isView(value)) return Array.from(/** @type {Iterable<unknown>} */ (value));
  return typeof value.toJSON === "function" ? (value.toJSON() ?? null) : value;
}

/** @type {(value: any, key: string) => unknown} */
export const member = (value, key) => (value !== null && Object.hasOwn(value, key) ? plain(value[key]) : null);

/**
 * SQL tells no names apart by case, and allows no empty one.
 * @param {string[]} keys
 */
export const columnNames = (keys) =>
  distinct(
    keys.map((key, index) => key.replaceAll("\0", "") || `column${index}`),
    (name) => name.toLowerCase(),
  );

/** @returns {Column} */
export const newColumn = () => ({ kind: "null", members: new Map() });

/** @type {(column: Column, key: string) => Column} */
function memberColumn({ members }, key) {
  let column = members.get(key);
  if (!column) members.set(key, (column = newColumn()));
  return column;
}

/** @type {(column: Column, value: any, depth: number) => void} */
function observe(column, value, depth) {
  if (value === null || column.kind === "text") return;
  if (depth > DEEPEST) throw new TypeError(`a row holds a cycle, or is nested more than ${DEEPEST} levels deep.`);
  column.kind = widen(column.kind, kindOf(value));
  if (column.kind === "list") {
    for (const element of value) observe(memberColumn(column, ""), plain(element), depth + 1);
  } else if (column.kind === "struct") {
    for (const key of Object.keys(value)) observe(memberColumn(column, key), plain(value[key]), depth + 1);
  }
}

/**
 * A row is an object. An array gives column0, column1 and so on, and anything else a column named value.
 * @param {unknown} row
 */
function asObject(row) {
  const value = plain(row);
  if (Array.isArray(value)) return Object.fromEntries(value.map((cell, index) => [`column${index}`, cell]));
  return value === null ? {} : kindOf(value) === "struct" ? value : { value };
}

/**
 * @param {unknown[]} given
 * @returns {Table}
 */
export function rowsTable(given) {
  const rows = Array.from(given, asObject);
  const whole = newColumn();
  for (const row of rows) observe(whole, row, 0);
  const keys = [...whole.members.keys()];
  return {
    names: columnNames(keys),
    columns: [...whole.members.values()],
    forEachRow: (visit) => rows.forEach((row) => visit(keys.map((key) => member(row, key)))),
  };
}
