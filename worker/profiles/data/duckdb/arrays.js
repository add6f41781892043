// From a column's JavaScript values to an Arrow array.

import * as arrow from "apache-arrow";
import { columnNames, member, newColumn, plain } from "./rows.js";
import { microseconds } from "./values.js";

/** @import { Column } from "./tables.js" */

const utf8 = new TextEncoder();

/** @type {(values: any[], isSet: (value: any) => boolean) => Uint8Array} */
function bitmap(values, isSet) {
  const bits = new Uint8Array((values.length + 7) >> 3);
  for (let index = 0; index < values.length; index++) if (isSet(values[index])) bits[index >> 3] |= 1 << (index & 7);
  return bits;
}

/** @param {{ length: number }[]} pieces */
function offsetsOf(pieces) {
  const offsets = new Int32Array(pieces.length + 1);
  for (let index = 0; index < pieces.length; index++) offsets[index + 1] = offsets[index] + pieces[index].length;
  return offsets;
}

/** @param {unknown} value in a column of text, or of mixed kinds */
function asText(value) {
  if (typeof value !== "object") return String(value).toWellFormed();
  return value ? JSON.stringify(value, (_, part) => (typeof part === "bigint" ? String(part) : plain(part))) : "";
}

/** @param {string[]} texts */
function textParts(texts) {
  const joined = texts.join("");
  const data = utf8.encode(joined);
  const isAscii = data.length === joined.length;
  const pieces = isAscii ? texts : texts.map((text) => ({ length: Buffer.byteLength(text) }));
  return { type: new arrow.Utf8(), data, valueOffsets: offsetsOf(pieces) };
}

/** @type {(values: any[], convert: (value: any) => bigint) => BigInt64Array} */
function longs(values, convert) {
  const array = new BigInt64Array(values.length);
  for (let index = 0; index < values.length; index++) if (values[index] !== null) array[index] = convert(values[index]);
  return array;
}

/** @type {(names: string[], children: arrow.Data[]) => { type: arrow.Struct, children: arrow.Data[] }} */
export const structParts = (names, children) => ({
  type: new arrow.Struct(names.map((name, at) => new arrow.Field(name, children[at].type, true))),
  children,
});

/** @type {(column: Column, values: any[]) => object} */
function partsOf({ kind, members }, values) {
  switch (kind) {
    case "boolean":
      return { type: new arrow.Bool(), data: bitmap(values, Boolean) };
    case "integer":
    case "long":
      return { type: new arrow.Int64(), data: longs(values, BigInt) };
    case "huge": {
      const halves = values.map((value) => BigInt(value ?? 0)).flatMap((value) => [value, value >> 64n]);
      return { type: new arrow.Decimal(0, 38, 128), data: new Uint32Array(BigInt64Array.from(halves).buffer) };
    }
    case "double":
      return { type: new arrow.Float64(), data: Float64Array.from(values, Number) };
    case "date":
      return { type: new arrow.DateDay(), data: Int32Array.from(values, (text) => Date.parse(text) / 86_400_000) };
    case "timestamp":
      return { type: new arrow.TimestampMicrosecond(), data: longs(values, microseconds) };
    case "bytes": {
      const pieces = values.map((value) => value ?? new Uint8Array());
      return { type: new arrow.Binary(), data: Buffer.concat(pieces), valueOffsets: offsetsOf(pieces) };
    }
    case "list": {
      const lists = values.map((list) => Array.from(list ?? [], plain));
      const child = toArray(members.get("") ?? newColumn(), lists.flat());
      return { type: new arrow.List(new arrow.Field("item", child.type, true)), child, valueOffsets: offsetsOf(lists) };
    }
    default: {
      // SQL has no struct without members.
      if (kind !== "struct" || members.size === 0) return textParts(values.map(asText));
      const children = [...members].map(([key, column]) =>
        toArray(
          column,
          values.map((value) => member(value, key)),
        ),
      );
      return structParts(columnNames([...members.keys()]), children);
    }
  }
}

/** @type {(column: Column, values: unknown[]) => arrow.Data} */
export function toArray(column, values) {
  const nullBitmap = bitmap(values, (value) => value !== null);
  return arrow.makeData(/** @type {any} */ ({ ...partsOf(column, values), length: values.length, nullBitmap }));
}
