import { equal } from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32, inflateRawSync } from "node:zlib";
import { newFolder, root, sandboxctl } from "../../support/processes.mjs";

export const example = (name) => join(root, "examples/profiles", name);

export const folder = newFolder();

export function write(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

export const run = (command, ...words) => spawnSync(command, words, { encoding: "utf8", timeout: 150_000 });
export const isInstalled = (command) => run("sh", "-c", 'command -v "$0"', command).status === 0;
export const runJob = ({ socket }, ...words) => run(sandboxctl, "run", "--socket", socket, ...words);

export const bytesOf = (value) => Buffer.from(value.$bytes, "base64");

/** The text of each file in a ZIP archive, by way of its central directory. Checksums must match. */
export function unzip(archive) {
  const files = {};
  const end = archive.lastIndexOf("PK\x05\x06");
  for (let at = archive.readUInt32LE(end + 16); at < end;) {
    const [nameBytes, extraBytes, commentBytes] = [28, 30, 32].map((field) => archive.readUInt16LE(at + field));
    const header = archive.readUInt32LE(at + 42);
    const start = header + 30 + archive.readUInt16LE(header + 26) + archive.readUInt16LE(header + 28);
    const stored = archive.subarray(start, start + archive.readUInt32LE(at + 20));
    const content = archive.readUInt16LE(at + 10) === 8 ? inflateRawSync(stored) : stored;
    equal(crc32(content), archive.readUInt32LE(at + 16));
    files[archive.toString("utf8", at + 46, at + 46 + nameBytes)] = content.toString();
    at += 46 + nameBytes + extraBytes + commentBytes;
  }
  return files;
}
