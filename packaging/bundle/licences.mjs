import fs from "node:fs";
import path from "node:path";

/**
 * What conda records of an installed package.
 * @typedef {{name: string, version: string, build: string, license: string, files: string[],
 *            link: {source: string}}} Package
 */

// Compiled into the programs from headers, so no library file leads to them.
const HEADER_PACKAGES = ["cli11", "libboost-headers", "tomlplusplus"];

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
}

/**
 * Writes an index, and a folder of licence texts for each package that is shipped.
 * @param {string} toolchain
 * @param {string[]} libraries
 * @param {string} folder
 */
export function writeLicences(toolchain, libraries, folder) {
  const installed = installedPackages(toolchain);
  /** @type {Map<Package, string[]>} */
  const shipped = new Map(installed.filter(({ name }) => HEADER_PACKAGES.includes(name)).map((item) => [item, []]));
  for (const library of libraries) {
    const owner = installed.find(({ files }) => files.includes(path.relative(toolchain, library)));
    if (!owner) throw new Error(`${library} belongs to no package, so its licence is unknown.`);
    shipped.set(owner, [...(shipped.get(owner) ?? []), path.basename(library)]);
  }

  let index =
    "sandboxd ships these conda-forge packages, stripped of symbols and of the build's path. Each one's\n" +
    "licence is in the folder of its name, and its conda-forge recipe names its source. The libraries are\n" +
    "in lib/sandboxd, where any may be replaced by a compatible build.\n";
  for (const [item, files] of [...shipped].sort(([a], [b]) => a.name.localeCompare(b.name))) {
    copyTexts(item, path.join(folder, item.name));
    index += `\n${item.name} ${item.version} (${item.build}): ${item.license}\n`;
    index += files
      .sort()
      .map((file) => `  ${file}\n`)
      .join("");
  }
  fs.writeFileSync(path.join(folder, "INDEX"), index);
}
