// Finding the toolchain's libraries that programs load, and making copies that can be shipped.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/**
 * The libraries that a program or a module loads from the toolchain, directly or not. The rest are glibc's.
 * @param {string} file
 * @param {string} toolchain
 */
export function librariesOf(file, toolchain) {
  const listing = execFileSync("ldd", [file], { encoding: "utf8" });
  if (listing.includes("not found")) throw new Error(`${file} lacks a library:\n${listing}`);
  return [...listing.matchAll(/=> (.+) \(0x/g)]
    .map((match) => path.normalize(match[1]))
    .filter((library) => library.startsWith(toolchain + path.sep));
}

/**
 * OpenSSL would read its configuration and modules from the toolchain's path, which on another machine may be
 * anyone's to create. A path of the same length that can never be a folder takes its place.
 * @param {string} file
 * @param {string} toolchain
 */
function eraseToolchainPath(file, toolchain) {
  const bytes = fs.readFileSync(file);
  if (!bytes.includes(toolchain)) return;
  const nowhere = "/dev/null".padEnd(Buffer.byteLength(toolchain), "/").slice(0, Buffer.byteLength(toolchain));
  for (let at = bytes.indexOf(toolchain); at >= 0; at = bytes.indexOf(toolchain, at + 1)) bytes.write(nowhere, at);
  fs.writeFileSync(file, bytes);
}

/**
 * Copies a program or a library, without its symbols and the toolchain's path.
 * @param {string} from
 * @param {string} to
 * @param {string} toolchain
 */
export function copyStripped(from, to, toolchain) {
  const tools = path.join(toolchain, "bin");
  const strip = fs.readdirSync(tools).find((name) => name.endsWith("-conda-linux-gnu-strip")) ?? "strip";
  fs.mkdirSync(path.dirname(to), { recursive: true });
  execFileSync(path.join(tools, strip), ["--strip-unneeded", "--remove-section=.comment", "-o", to, from]);
  eraseToolchainPath(to, toolchain);
}
