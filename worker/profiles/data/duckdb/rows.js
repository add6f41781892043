// Works out the SQL types of rows and of bound values. Every value counts, so none fails to fit.

import { distinct } from "./results.js";
import { microseconds, timeKind } from "./values.js";

/**
 * @import { Shape } from "#duckdb"
 * @typedef {"null" | "boolean" | "integer" | "long" | "huge" | "double" | "date" | "timestamp" | "instant" | "text"
 *   | "bytes" | "list" | "struct"} Kind
 * @typedef {{ kind: Kind, members: Map<string, Column> }} Column a list's elements are its member ""
 */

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
      return timeKind(value) ?? "text";
    default:
      if (value instanceof Uint8Array) return "bytes";
      return Array.isArray(value) ? "list" : "struct";
  }
}

/** Each chain goes from narrow to wide. No double holds a long integer, so those two meet in text. */
const WIDENINGS = [
  ["integer", "double"],
  ["integer", "long", "huge"],
  ["date", "timestamp", "instant"],
];

/**
 * The narrowest kind that holds both.
 * @type {(first: Kind, second: Kind) => Kind}
 */
function widen(first, second) {
  if (first === second || first === "null") return second;
  const chain = WIDENINGS.find((kinds) => kinds.includes(first) && kinds.includes(second));
  return !chain ? "text" : chain.indexOf(first) > chain.indexOf(second) ? first : second;
}

/**
 * Much as JSON would see it: a Date is its text, and what JSON leaves out is null.
 * @param {any} value
 */
function plain(value) {
  if (typeof value === "function" || typeof value === "symbol") return null;
  if (value === null || typeof value !== "object" || value instanceof Uint8Array) return value ?? null;
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set || ArrayBuffer.isView(value)) return Array.from(/** @type {Iterable<unknown>} */ (value));
  return typeof value.toJSON === "function" ? (value.toJSON() ?? null) : value;
}

/** @type {(value: any, key: string) => unknown} */
const member = (value, key) => (value !== null && Object.hasOwn(value, key) ? plain(value[key]) : null);

/**
 * SQL tells no names apart by case, and allows no empty one.
 * @param {string[]} keys
 */
const columnNames = (keys) =>
  distinct(
    keys.map((key, index) => key.replaceAll("\0", "") || `column${index}`),
    (name) => name.toLowerCase(),
  );

/** @returns {Column} */
const newColumn = () => ({ kind: "null", members: new Map() });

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

/** @param {unknown} value in a column of text, or of mixed kinds */
const asText = (value) =>
  typeof value === "object"
    ? JSON.stringify(value, (_, part) => (typeof part === "bigint" ? String(part) : plain(part)))
    : String(value);

/**
 * SQL has no struct without members.
 * @param {Column} column
 */
const storedKind = ({ kind, members }) => (kind === "struct" && members.size === 0 ? "text" : kind);

/** @type {(column: Column, name: string) => Shape} */
function shapeOf(column, name) {
  const kind = storedKind(column);
  if (kind === "list") return [kind, name, shapeOf(memberColumn(column, ""), "")];
  if (kind !== "struct") return [kind, name];
  const names = columnNames([...column.members.keys()]);
  return [kind, name, ...Array.from(column.members.values(), (each, at) => shapeOf(each, names[at]))];
}

/**
 * In the form that the native side takes.
 * @type {(column: Column, value: any) => unknown}
 */
function stored(column, value) {
  if (value === null) return null;
  switch (storedKind(column)) {
    case "double":
      return Number(value);
    case "date":
      return Date.parse(value) / 86_400_000;
    case "timestamp":
      return microseconds(value, "Z");
    case "instant":
      return microseconds(value, "");
    case "text":
      return asText(value);
    case "list":
      return Array.from(value, (element) => stored(memberColumn(column, ""), plain(element)));
    case "struct":
      return Array.from(column.members, ([key, each]) => stored(each, member(value, key)));
    default:
      return value;
  }
}

/**
 * @param {unknown[]} given
 * @returns {{ shapes: Shape[], columns: unknown[][] }}
 */
export function toColumns(given) {
  const rows = Array.from(given, asObject);
  const whole = newColumn();
  for (const row of rows) observe(whole, row, 0);
  const [, , ...shapes] = shapeOf(whole, "");
  const columns = Array.from(whole.members, ([key, column]) => rows.map((row) => stored(column, member(row, key))));
  return { shapes, columns };
}

/**
 * A string stays one, since SQL casts it to whichever type it needs, as it does a literal.
 * @param {unknown} given
 * @returns {[Shape, unknown]}
 */
export function toParameter(given) {
  if (typeof given === "string") return [["text", ""], given];
  const value = plain(given);
  const column = newColumn();
  observe(column, value, 0);
  return [shapeOf(column, ""), stored(column, value)];
}
