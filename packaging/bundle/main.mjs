// Usage: node main.mjs TREE TOOLCHAIN
//
// Makes an installed tree stand alone: copies in the toolchain's libraries that its programs load, strips
// everything, and adds the licences.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { writeLicences } from "./licences.mjs";

const tree = process.argv[2];
const toolchain = path.resolve(process.argv[3]);

/**
 * The libraries that `program` loads from the toolchain. The rest are glibc's.
 * @param {string} program
 * @returns {string[]}
 */
function librariesOf(program) {
  const listing = execFileSync("ldd", [program], { encoding: "utf8" });
  if (listing.includes("not found")) throw new Error(`${program} lacks a library:\n${listing}`);
  return [...listing.matchAll(/=> (.+) \(0x/g)]
    .map((match) => path.normalize(match[1]))
    .filter((library) => library.startsWith(toolchain + path.sep));
}

/**
 * OpenSSL would read its configuration and modules from the toolchain's path, which on another machine may be
 * anyone's to create. A path of the same length that can never be a folder takes its place.
 * @param {string} file
 */
function eraseToolchainPath(file) {
  const bytes = fs.readFileSync(file);
  const nowhere = "/dev/null".padEnd(Buffer.byteLength(toolchain), "/").slice(0, Buffer.byteLength(toolchain));
  for (let at = bytes.indexOf(toolchain); at >= 0; at = bytes.indexOf(toolchain, at + 1)) bytes.write(nowhere, at);
  fs.writeFileSync(file, bytes);
}

/**
 * @param {string} from
 * @param {string} to
 */
function strip(from, to) {
  const tools = path.join(toolchain, "bin");
  const tool = fs.readdirSync(tools).find((name) => name.endsWith("-conda-linux-gnu-strip"));
  execFileSync(path.join(tools, tool ?? "strip"), ["--strip-unneeded", "-o", to, from]);
}

const programs = fs.readdirSync(path.join(tree, "bin")).map((name) => path.join(tree, "bin", name));
const libraries = [...new Set(programs.flatMap(librariesOf))];

const folder = path.join(tree, "lib/sandboxd");
fs.mkdirSync(folder, { recursive: true });
for (const library of libraries) {
  // conda-forge's libraries already look for each other in their own folder.
  const copy = path.join(folder, path.basename(library));
  strip(library, copy);
  eraseToolchainPath(copy);
  fs.chmodSync(copy, 0o644);
}
for (const program of programs) {
  execFileSync("cmake", [`-DPROGRAM=${program}`, "-P", path.join(import.meta.dirname, "set_run_path.cmake")]);
  strip(program, program);
  eraseToolchainPath(program);
}
writeLicences(toolchain, libraries, path.join(tree, "share/doc/sandboxd/licenses"));
