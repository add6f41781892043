// The file .git/index, in version 2 of its format. isomorphic-git does not offer the stages of a conflict.

import { createHash } from "node:crypto";
import { Failure } from "./repository.js";

/** @typedef {{ path: string, oid: string, mode: number, stage: number }} IndexEntry */

const [MODE_AT, OID_AT, FLAGS_AT, PATH_AT] = [24, 40, 60, 62];
const HEADER_BYTES = 12;

/** @param {Buffer} content */
const checksumOf = (content) => createHash("sha1").update(content).digest();
/** One to eight zero bytes follow the path. */
const sizeFor = (/** @type {number} */ pathBytes) => (PATH_AT + pathBytes + 8) & ~7;

/** @type {(file: Buffer) => IndexEntry[]} */
export function parseIndex(file) {
  if (!checksumOf(file.subarray(0, -20)).equals(file.subarray(-20))) throw new Failure("fatal: index file corrupt");
  if (file.readUInt32BE(4) !== 2)
    throw new Failure(`fatal: version ${file.readUInt32BE(4)} of the index is not supported`);
  let at = HEADER_BYTES;
  return Array.from({ length: file.readUInt32BE(8) }, () => {
    const entry = file.subarray(at);
    const pathEnd = entry.indexOf(0, PATH_AT);
    at += sizeFor(pathEnd - PATH_AT);
    const stage = (entry.readUInt16BE(FLAGS_AT) >> 12) & 3;
    return {
      path: entry.toString("utf8", PATH_AT, pathEnd),
      oid: entry.toString("hex", OID_AT, FLAGS_AT),
      mode: entry.readUInt32BE(MODE_AT),
      stage,
    };
  });
}

/**
 * It records no times or sizes, so every file is compared by content.
 * @param {IndexEntry[]} entries
 */
export function formatIndex(entries) {
  const header = Buffer.from("DIRC\0\0\0\x02\0\0\0\0");
  header.writeUInt32BE(entries.length, 8);
  const sorted = entries
    .map((entry) => ({ ...entry, name: Buffer.from(entry.path) }))
    .sort((a, b) => a.name.compare(b.name) || a.stage - b.stage);
  const records = sorted.map(({ name, oid, mode, stage }) => {
    const record = Buffer.alloc(sizeFor(name.length));
    record.writeUInt32BE(mode, MODE_AT);
    record.write(oid, OID_AT, "hex");
    record.writeUInt16BE((stage << 12) | Math.min(name.length, 0xfff), FLAGS_AT);
    record.set(name, PATH_AT);
    return record;
  });
  const content = Buffer.concat([header, ...records]);
  return Buffer.concat([content, checksumOf(content)]);
}
