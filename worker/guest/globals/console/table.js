import { getStringWidth, inspect } from "../inspect.js";
import { types } from "../types.js";

/** @typedef {[heading: string, cells: string[]]} Column */

/** @param {unknown} value */
const isObject = (value) => Object(value) === value;

/** @param {any} value */
function cell(value) {
  const isList = Array.isArray(value) || types.isTypedArray(value);
  const isWide = value !== null && typeof value === "object" && !isList && Object.keys(value).length > 2;
  return inspect(value, { depth: isWide ? -1 : 0, maxArrayLength: 3, breakLength: Infinity });
}

/**
 * @param {any} collection a Map, a Set, or an iterator of one
 * @returns {Column[]}
 */
function collectionColumns(collection) {
  const [flat, arePairs] = host.previewEntries(collection);
  const cells = flat.map(cell);
  /** @param {number} side */
  const half = (side) => cells.filter((_, index) => index % 2 === side);
  const isKeyed = arePairs && !types.isSetIterator(collection);
  const values = isKeyed ? half(1) : cells;
  /** @type {Column[]} */
  const keys = isKeyed ? [["Key", half(0)]] : [];
  return [["(iteration index)", values.map((_, index) => `${index}`)], ...keys, ["Values", values]];
}

/**
 * @param {Record<string, any>} rows
 * @param {string[]} [wanted]
 * @returns {Column[]}
 */
function recordColumns(rows, wanted) {
  const names = Object.keys(rows);
  /** @type {Record<string, string[]>} */
  const columns = Object.create(null);
  /** @type {string[]} */
  const primitives = [];
  names.forEach((name, index) => {
    const row = rows[name];
    if (!wanted && !isObject(row)) return void (primitives[index] = cell(row));
    for (const key of wanted ?? Object.keys(row)) {
      (columns[key] ??= [])[index] = isObject(row) && Object.hasOwn(row, key) ? cell(row[key]) : "";
    }
  });
  /** @type {Column[]} */
  const all = [["(index)", names], ...Object.entries(columns)];
  return primitives.length > 0 ? [...all, ["Values", primitives]] : all;
}

/** @param {Column[]} columns */
function draw(columns) {
  const widths = columns.map(([heading, cells]) =>
    cells.reduce((widest, text) => Math.max(widest, getStringWidth(text)), getStringWidth(heading)),
  );
  /** @type {(left: string, middle: string, right: string) => string} */
  const rule = (left, middle, right) => left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
  /** @param {string[]} texts */
  const line = (texts) =>
    `│ ${texts.map((text, index) => text + " ".repeat(widths[index] - getStringWidth(text))).join(" │ ")} │`;
  return [
    rule("┌", "┬", "┐"),
    line(columns.map(([heading]) => heading)),
    rule("├", "┼", "┤"),
    ...columns[0][1].map((_, row) => line(columns.map(([, cells]) => cells[row] ?? ""))),
    rule("└", "┴", "┘"),
  ].join("\n");
}

/**
 * @param {object} rows
 * @param {string[]} [wanted] the columns to show
 */
export function table(rows, wanted) {
  const isCollection = [types.isMap, types.isSet, types.isMapIterator, types.isSetIterator].some((is) => is(rows));
  return draw(isCollection ? collectionColumns(rows) : recordColumns(rows, wanted));
}
