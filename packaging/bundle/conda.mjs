// The conda packages that shipped files come from: their licences, and their entries for the SBOM.

import fs from "node:fs";
import path from "node:path";

/**
 * What conda records of an installed package.
 * @typedef {{name: string, version: string, build: string, subdir: string, sha256?: string, license: string,
 *            files: string[], link: {source: string}}} Package
 */

// SQLite is in the public domain.
const LICENCES_WITHOUT_TEXT = ["blessing"];

/**
 * @param {string} toolchain
 * @returns {Package[]}
 */
function installedPackages(toolchain) {
  const records = path.join(toolchain, "conda-meta");
  return fs
    .readdirSync(records)
    .filter((name) => name.endsWith(".json"))
    .map((name) => JSON.parse(fs.readFileSync(path.join(records, name), "utf8")));
}

/**
 * @param {Package} item
 * @param {string} folder
 */
function copyTexts(item, folder) {
  const sources = ["info/licenses", "share/licenses"]
    .map((place) => path.join(item.link.source, place))
    .filter((place) => fs.existsSync(place));
  if (sources.length === 0 && !LICENCES_WITHOUT_TEXT.includes(item.license)) {
    throw new Error(
      `${item.link.source} has no licence for ${item.name}. ` +
        "If conda's package cache was cleaned, remove the toolchain's folder, so that it is made again.",
    );
  }
  for (const source of sources) fs.cpSync(source, folder, { recursive: true, dereference: true });
  // GCC's libraries come with the exception alone, and not the licence that it is an exception to.
  if (item.license.includes("GCC-exception")) {
    fs.copyFileSync(path.join(import.meta.dirname, "notices/GCC-runtime.txt"), path.join(folder, "COPYING3"));
  }
}

/**
 * @param {Package} item
 * @returns {import("./sbom.mjs").Component}
 */
const component = ({ name, version, build, subdir, sha256, license }) => ({
  name,
  version,
  purl: `pkg:conda/${name}@${encodeURIComponent(version)}?build=${build}&channel=conda-forge&subdir=${subdir}`,
  licenses: [{ expression: license }],
  hashes: sha256 ? [{ alg: "SHA-256", content: sha256 }] : [],
});

/**
 * Gives each package a folder of its licence texts and a paragraph of the index, and returns the SBOM's entries.
 * @param {string} folder
 * @param {string} toolchain
 * @param {string[]} files the toolchain's files that are shipped
 * @param {string[]} names further packages, of which no file is
 */
export function addLicences(folder, toolchain, files, names = []) {
  const installed = installedPackages(toolchain);
  /** @type {Map<Package, string[]>} */
  const shipped = new Map(installed.filter(({ name }) => names.includes(name)).map((item) => [item, []]));
  for (const file of files) {
    const inToolchain = path.relative(toolchain, file);
    const owner = installed.find((item) => item.files.includes(inToolchain));
    if (!owner) throw new Error(`${file} belongs to no package, so its licence is unknown.`);
    shipped.set(owner, [...(shipped.get(owner) ?? []), `  ${path.basename(file)}\n`]);
  }
  for (const [item, lines] of [...shipped].sort(([a], [b]) => a.name.localeCompare(b.name))) {
    copyTexts(item, path.join(folder, item.name));
    const heading = `\n${item.name} ${item.version} (${item.build}): ${item.license}\n`;
    fs.appendFileSync(path.join(folder, "INDEX"), heading + lines.sort().join(""));
  }
  return [...shipped.keys()].map(component);
}
