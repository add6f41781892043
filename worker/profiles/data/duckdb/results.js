// From DuckDB's Arrow results to plain values. docs/profiles.md has the table of types.

import { RecordBatchReader, Type } from "apache-arrow";
import { decimal, float32, integer, isoDate, isoTime, isoTimestamp } from "./values.js";

/**
 * @import { Field } from "apache-arrow"
 * @typedef {import("apache-arrow").Data<any>} Data
 * @typedef {(index: number) => unknown} Reader
 */

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
const NANOSECONDS_IN_UNIT = [1_000_000_000n, 1_000_000n, 1000n, 1n];

/** @param {ArrayBufferView} array */
const viewOf = (array) => new DataView(array.buffer, array.byteOffset);

/** @type {(bits: Uint8Array, index: number) => boolean} */
const bitAt = (bits, index) => (bits[index >> 3] & (1 << (index & 7))) !== 0;

/** @type {(view: DataView, index: number) => bigint} */
const int128 = (view, index) => (view.getBigInt64(index * 16 + 8, true) << 64n) | view.getBigUint64(index * 16, true);

/** @type {(data: Data, index: number) => Uint8Array} */
const bytesAt = ({ values, valueOffsets }, index) => values.subarray(valueOffsets[index], valueOffsets[index + 1]);

/** @type {(read: Reader, from: number, to: number) => any[]} */
const range = (read, from, to) => Array.from({ length: to - from }, (_, index) => read(from + index));

/**
 * Numbers the names that repeat, as in `SELECT a.id, b.id`.
 * @param {string[]} names
 * @param {(name: string) => string} fold gives the same for names that count as the same
 */
export function distinct(names, fold = (name) => name) {
  const given = new Set(names.map(fold));
  const used = new Set();
  return names.map((name) => {
    let free = name;
    for (let count = 1; used.has(fold(free)) || (free !== name && given.has(fold(free))); count++) {
      free = `${name}_${count}`;
    }
    used.add(fold(free));
    return free;
  });
}

/**
 * @param {Field[]} fields
 * @param {Data[]} columns
 * @returns {(index: number) => any}
 */
function structReader(fields, columns) {
  const readers = fields.map((field, at) => reader(field, columns[at]));
  if (fields.every(({ name }) => !name)) return (index) => readers.map((read) => read(index));
  const names = distinct(fields.map(({ name }) => name));
  // A copy of this has every key as its own, even __proto__.
  const blank = Object.fromEntries(names.map((name) => [name, /** @type {unknown} */ (null)]));
  return (index) => {
    const row = { ...blank };
    for (let at = 0; at < names.length; at++) row[names[at]] = readers[at](index);
    return row;
  };
}

/**
 * The types that Arrow has no name for.
 * @type {(field: Field, data: Data) => Reader | undefined}
 */
function extensionReader({ metadata }, data) {
  const kind = metadata.get("ARROW:extension:name");
  const name = kind === "arrow.opaque" ? JSON.parse(metadata.get("ARROW:extension:metadata") ?? "").type_name : kind;
  const { values } = data;
  switch (name) {
    case "arrow.bool8":
      // Whatever it calls them, DuckDB-WASM sends bits.
      return (index) => bitAt(values, index);
    case "arrow.uuid":
      return (index) =>
        values
          .subarray(index * 16, index * 16 + 16)
          .toHex()
          .replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
    case "hugeint":
      return (index) => integer(int128(viewOf(values), index));
    case "uhugeint":
      return (index) => integer(BigInt.asUintN(128, int128(viewOf(values), index)));
    case "bit":
      return (index) => {
        const [padding, ...bytes] = bytesAt(data, index);
        return bytes.reduce((bits, byte) => bits + byte.toString(2).padStart(8, "0"), "").slice(padding);
      };
    default:
      if (kind !== "arrow.opaque") return undefined;
      throw new TypeError(`A value of type ${name.toUpperCase()} has no JavaScript form. Cast it to VARCHAR.`);
  }
}

/** @type {(data: Data) => Reader} */
function standardReader(data) {
  const { type, values, valueOffsets, children } = data;
  const child = (at = 0) => reader(type.children[at], children[at]);
  switch (type.typeId) {
    case Type.Null:
      return () => null;
    case Type.Bool:
      return (index) => bitAt(values, index);
    case Type.Int:
      return type.bitWidth === 64 ? (index) => integer(values[index]) : (index) => values[index];
    case Type.Float:
      return values instanceof Float32Array ? (index) => float32(values[index]) : (index) => values[index];
    case Type.Decimal:
      return (index) => decimal(int128(viewOf(values), index), type.scale);
    case Type.Utf8:
      return (index) => utf8.decode(bytesAt(data, index));
    case Type.Binary:
      return (index) => bytesAt(data, index).slice();
    case Type.Date:
      return (index) => isoDate(values[index]);
    case Type.Time:
      return (index) => isoTime(BigInt(values[index]) * NANOSECONDS_IN_UNIT[type.unit]);
    case Type.Timestamp:
      return (index) => isoTimestamp(viewOf(values).getBigInt64(index * 8, true), NANOSECONDS_IN_UNIT[type.unit]);
    case Type.Interval: {
      // This version of Arrow takes each for less than its 16 bytes, but the view reaches them all.
      const view = viewOf(values);
      return (index) => ({
        months: view.getInt32(index * 16, true),
        days: view.getInt32(index * 16 + 4, true),
        micros: integer(view.getBigInt64(index * 16 + 8, true) / 1000n),
      });
    }
    case Type.List: {
      const read = child();
      return (index) => range(read, valueOffsets[index], valueOffsets[index + 1]);
    }
    case Type.FixedSizeList: {
      const read = child();
      return (index) => range(read, index * type.listSize, (index + 1) * type.listSize);
    }
    case Type.Struct:
      return structReader(type.children, children);
    case Type.Map: {
      const read = child();
      const hasTextKeys = children[0].children[0].typeId === Type.Utf8;
      return (index) => {
        const pairs = range(read, valueOffsets[index], valueOffsets[index + 1]).map(Object.values);
        return hasTextKeys ? Object.fromEntries(pairs) : pairs;
      };
    }
    case Type.Union: {
      const readers = children.map((_, at) => child(at));
      return (index) => readers[type.typeIdToChildIndex[data.typeIds[index]]](index);
    }
    case Type.Dictionary:
      return (index) => data.dictionary?.get(values[index]);
    default:
      throw new TypeError(`A value of type ${type} has no JavaScript form. Cast it to VARCHAR.`);
  }
}

/** @type {(field: Field, data: Data) => Reader} */
function reader(field, data) {
  const read = extensionReader(field, data) ?? standardReader(data);
  return data.typeId !== Type.Union && data.nullCount > 0
    ? (index) => (data.getValid(index) ? read(index) : null)
    : read;
}

/**
 * @param {Uint8Array} file
 * @returns {Record<string, unknown>[]}
 */
export function readRows(file) {
  const rows = [];
  for (const { schema, data, numRows } of RecordBatchReader.from(file)) {
    const read = structReader(schema.fields, data.children);
    for (let index = 0; index < numRows; index++) rows.push(read(index));
  }
  return rows;
}
