// Usage: node main.mjs TREE TOOLCHAIN VERSION
//
// Makes an installed tree stand alone: copies in the toolchain's libraries that its programs load, strips
// everything, and adds the licences and the SBOM.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { addLicences } from "./conda.mjs";
import { copyStripped, librariesOf } from "./libraries.mjs";
import { writeSbom } from "./sbom.mjs";

// Compiled into the programs from headers, so no library file leads to them.
const HEADER_PACKAGES = ["cli11", "libboost-headers", "tomlplusplus"];

const [tree, toolchain] = process.argv.slice(2, 4).map((folder) => path.resolve(folder));
const version = process.argv[4];
const documents = path.join(tree, "share/doc/sandboxd");
const licences = path.join(documents, "licenses");

/** @type {(pattern: string) => string[]} */
const find = (pattern) => fs.globSync(pattern, { cwd: tree }).map((file) => path.join(tree, file));

const programs = find("bin/*");
const modules = find("lib/sandboxd/*.so");
const libraries = [...new Set([...programs, ...modules].flatMap((file) => librariesOf(file, toolchain)))];
for (const library of libraries) {
  // conda-forge's libraries already look for each other in their own folder.
  copyStripped(library, path.join(tree, "lib/sandboxd", path.basename(library)), toolchain);
}
for (const file of [...programs, ...modules]) {
  const runPath = programs.includes(file) ? "$ORIGIN/../lib/sandboxd" : "$ORIGIN";
  const script = path.join(import.meta.dirname, "set_run_path.cmake");
  execFileSync("cmake", [`-DFILE=${file}`, `-DRUN_PATH=${runPath}`, "-P", script]);
  copyStripped(file, file, toolchain);
}
for (const library of find("lib/sandboxd/*")) fs.chmodSync(library, 0o644);

const profiles = path.join(tree, "share/sandboxd/profiles");
for (const text of find("share/sandboxd/profiles/{,*/}*LICENSES.txt")) {
  const place = path.join(licences, "profiles", path.relative(profiles, text));
  fs.cpSync(text, place);
  fs.rmSync(text);
}
fs.copyFileSync(path.join(import.meta.dirname, "INDEX.in"), path.join(licences, "INDEX"));
const components = addLicences(licences, toolchain, libraries, HEADER_PACKAGES);
// Each step of the build that bundles other people's code leaves a list of it.
for (const list of find("share/**/components.json")) {
  components.push(...JSON.parse(fs.readFileSync(list, "utf8")));
  fs.rmSync(list);
}
writeSbom(path.join(documents, "sbom.cdx.json"), version, components);
