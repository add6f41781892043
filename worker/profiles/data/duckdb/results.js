// From DuckDB's vectors to plain values. docs/sql.md has the table of types.

import { decimal, float32, integer, isoDate, isoOffset, isoTime, isoTimestamp } from "./values.js";

/**
 * @import { Vector } from "#duckdb"
 * @typedef {(index: number) => any} Reader
 */

/** DuckDB's numbers for its types, from 1. */
const TYPE_NAMES = `BOOLEAN TINYINT SMALLINT INTEGER BIGINT UTINYINT USMALLINT UINTEGER UBIGINT FLOAT DOUBLE TIMESTAMP
  DATE TIME INTERVAL HUGEINT VARCHAR BLOB DECIMAL TIMESTAMP_S TIMESTAMP_MS TIMESTAMP_NS ENUM LIST STRUCT MAP UUID UNION
  BIT TIMETZ TIMESTAMPTZ UHUGEINT ARRAY ANY BIGNUM NULL STRING_LITERAL INTEGER_LITERAL TIME_NS`.split(/\s+/);

// In the name that DuckDB gives a column such as `day::DATE`, which is to stay `CAST(day AS DATE)`.
const QUOTED_TYPE = / AS "([A-Z]+)"\)/g;

// A TIMETZ holds its microseconds above 24 bits, which hold this less its offset in seconds.
const LARGEST_OFFSET = 16 * 3600 - 1;

/** @type {(vector: Vector) => string | undefined} */
const typeOf = (vector) => TYPE_NAMES[vector[1] - 1];

/** @type {<T>(array: ArrayLike<T>, convert?: (value: T) => unknown) => Reader} */
const each = (array, convert) => (convert ? (index) => convert(array[index]) : (index) => array[index]);

/** @type {(read: Reader, from: number, count: number) => any[]} */
const range = (read, from, count) => Array.from({ length: count }, (_, index) => read(from + index));

/**
 * @param {ArrayBuffer} buffer
 * @param {number} width in bytes
 * @returns {(index: number) => bigint}
 */
function signedIntegers(buffer, width) {
  const parts = new (width === 2 ? Int16Array : width === 4 ? Int32Array : BigInt64Array)(buffer);
  if (width < 16) return (index) => BigInt(parts[index]);
  return (index) => (BigInt(parts[2 * index + 1]) << 64n) | BigInt.asUintN(64, BigInt(parts[2 * index]));
}

/** @param {ArrayBuffer} buffer a header of three bytes and then the digits, all inverted if it is negative */
function bigNumber(buffer) {
  const bytes = new Uint8Array(buffer);
  const stored = BigInt(`0x${bytes.subarray(3).toHex()}`);
  return integer(bytes[0] & 0x80 ? stored : stored + 1n - (1n << BigInt(8 * (bytes.length - 3))));
}

/** @param {ArrayBuffer} buffer */
function bitString(buffer) {
  const [padding, ...bytes] = new Uint8Array(buffer);
  return bytes.reduce((bits, byte) => bits + byte.toString(2).padStart(8, "0"), "").slice(padding);
}

/** @param {bigint} stored with its top bit inverted, so that it sorts as a signed number */
const uuid = (stored) =>
  (stored + (1n << 127n))
    .toString(16)
    .padStart(32, "0")
    .replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");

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

/** @type {(members: Vector[]) => Reader} */
function structReader(members) {
  const readers = members.map(reader);
  if (members.every(([name]) => !name)) return (index) => readers.map((read) => read(index));
  const names = distinct(members.map(([name]) => name.replace(QUOTED_TYPE, " AS $1)")));
  // A copy of this has every key as its own, even __proto__.
  const blank = Object.fromEntries(names.map((name) => [name, /** @type {unknown} */ (null)]));
  return (index) => {
    const row = { ...blank };
    for (let at = 0; at < names.length; at++) row[names[at]] = readers[at](index);
    return row;
  };
}

/** @type {(entries: ArrayBuffer, read: Reader) => Reader} */
function listReader(entries, read) {
  // Each has an offset and a length of 64 bits.
  const words = new Uint32Array(entries);
  return (index) => range(read, words[4 * index], words[4 * index + 2]);
}

/** @type {(vector: Vector) => Reader} */
function valueReader(vector) {
  const [name, , length, , values, members, detail] = vector;
  /** @param {bigint} tickNanoseconds */
  const timestamps = (tickNanoseconds) =>
    each(new BigInt64Array(values), (ticks) => isoTimestamp(ticks, tickNanoseconds));
  /** @param {(value: bigint) => unknown} convert */
  const wide = (convert) => {
    const read = signedIntegers(values, values.byteLength / length);
    return (/** @type {number} */ index) => convert(read(index));
  };
  // prettier-ignore
  switch (typeOf(vector)) {
    case "NULL": return () => null;
    case "BOOLEAN": return each(new Uint8Array(values), Boolean);
    case "TINYINT": return each(new Int8Array(values));
    case "SMALLINT": return each(new Int16Array(values));
    case "INTEGER": return each(new Int32Array(values));
    case "BIGINT": return each(new BigInt64Array(values), integer);
    case "HUGEINT": return wide(integer);
    case "UTINYINT": return each(new Uint8Array(values));
    case "USMALLINT": return each(new Uint16Array(values));
    case "UINTEGER": return each(new Uint32Array(values));
    case "UBIGINT": return each(new BigUint64Array(values), integer);
    case "UHUGEINT": return wide((value) => integer(BigInt.asUintN(128, value)));
    case "BIGNUM": return each(values, bigNumber);
    case "FLOAT": return each(new Float32Array(values), float32);
    case "DOUBLE": return each(new Float64Array(values));
    case "DECIMAL": return wide((value) => decimal(value, detail));
    case "VARCHAR": case "ENUM": return each(values);
    case "BLOB": return each(values, (/** @type {ArrayBuffer} */ buffer) => new Uint8Array(buffer));
    case "BIT": return each(values, bitString);
    case "UUID": return wide(uuid);
    case "DATE": return each(new Int32Array(values), isoDate);
    case "TIME": return wide((microseconds) => isoTime(microseconds * 1000n));
    case "TIME_NS": return wide(isoTime);
    case "TIMETZ": return wide((bits) => isoTime((bits >> 24n) * 1000n) + isoOffset(LARGEST_OFFSET - Number(bits & 0xffffffn)));
    case "TIMESTAMP_S": return timestamps(1_000_000_000n);
    case "TIMESTAMP_MS": return timestamps(1_000_000n);
    case "TIMESTAMP": case "TIMESTAMPTZ": return timestamps(1000n);
    case "TIMESTAMP_NS": return timestamps(1n);
    case "INTERVAL": {
      const [words, longs] = [new Int32Array(values), new BigInt64Array(values)];
      return (index) => ({ months: words[4 * index], days: words[4 * index + 1], micros: integer(longs[2 * index + 1]) });
    }
    case "STRUCT": return structReader(members);
    case "LIST": return listReader(values, reader(members[0]));
    case "ARRAY": {
      const read = reader(members[0]);
      return (index) => range(read, index * detail, detail);
    }
    case "MAP": {
      const [keys, items] = members[0][5];
      const [readKey, readItem] = [reader(keys), reader(items)];
      const read = listReader(values, (index) => [readKey(index), readItem(index)]);
      return typeOf(keys) === "VARCHAR" ? (index) => Object.fromEntries(read(index)) : read;
    }
    case "UNION": {
      const [readTag, ...readers] = members.map(reader);
      return (index) => readers[readTag(index)](index);
    }
    default: throw new TypeError(`The type of ${name ? JSON.stringify(name) : "a value"} has no JavaScript form. Cast it to VARCHAR.`);
  }
}

/** @type {(vector: Vector) => Reader} */
function reader(vector) {
  const read = valueReader(vector);
  if (!vector[3]) return read;
  const validity = new Uint8Array(vector[3]);
  return (index) => (validity[index >> 3] & (1 << (index & 7)) ? read(index) : null);
}

/**
 * @param {Vector} chunk
 * @param {unknown[]} rows gets them
 */
export function readRows(chunk, rows) {
  const read = reader(chunk);
  for (let index = 0; index < chunk[2]; index++) rows.push(read(index));
}
