// The licences of the npm packages that a build ships, and their entries for the packages' SBOM.

import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";

/**
 * @typedef {{name: string, version: string, license?: string, author?: string | {name: string},
 *            dependencies?: Record<string, string>, folder: string}} Package
 */

// Their builds already hold their dependencies, which the bundler therefore never sees.
const PREBUILT = ["@pdf-lib/fontkit", "docx", "jszip"];

/** @type {(folder: string) => Package} */
const readPackage = (folder) => ({ ...JSON.parse(readFileSync(join(folder, "package.json"), "utf8")), folder });

/** @type {(file: string) => string[]} its text, if it exists */
const textOf = (file) => (existsSync(file) ? [readFileSync(file, "utf8").trim()] : []);

/** @type {(name: string) => string[]} */
const kept = (name) => textOf(join(import.meta.dirname, "notices", `${name}.txt`));

/**
 * @param {Package} item
 * @param {Set<string>} folders
 */
function addDependencies({ folder, dependencies = {} }, folders) {
  const places = createRequire(join(folder, "package.json")).resolve.paths("any") ?? [];
  for (const name of Object.keys(dependencies).filter((dependency) => !dependency.startsWith("@types/"))) {
    const found = places.map((place) => join(place, name)).find(existsSync);
    if (found === undefined) throw new Error(`${folder} needs ${name}, which is not installed`);
    if (folders.has(found)) continue;
    folders.add(found);
    addDependencies(readPackage(found), folders);
  }
}

/** @type {(inputs: string[]) => Package[]} */
function packagesOf(inputs) {
  const used = inputs.filter((file) => !file.startsWith("(disabled)"));
  const folders = new Set(used.flatMap((file) => resolve(file).match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const hidden = new Set();
  for (const item of [...folders].map(readPackage)) if (PREBUILT.includes(item.name)) addDependencies(item, hidden);
  const packages = [...folders, ...hidden].sort().map(readPackage);
  return [...new Map(packages.map((item) => [`${item.name}@${item.version}`, item])).values()];
}

/**
 * A package's licence files, or else the standard text of its licence; then what notices/ says of the package.
 * @param {Package} item
 */
function notice({ name, version, license, author, folder }) {
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((file) => file.isFile() && /^(licen[cs]e|copying|notice)/i.test(file.name))
    .flatMap((file) => textOf(join(folder, file.name)));
  if (texts.length === 0) texts.push(...kept(`standard/${license}`));
  const remarks = kept(name.replace("@", "").replace("/", "-"));
  if (texts.length + remarks.length === 0) {
    throw new Error(`the package ${name} (${license}) has no licence file: add one to ${import.meta.dirname}/notices`);
  }
  const by = typeof author === "object" ? author.name : author?.replace(/ *[<(].*/, "");
  return [`${name} ${version} (${license})${by ? `, by ${by}` : ""}`, ...texts, ...remarks].join("\n\n");
}

/**
 * In the form of CycloneDX.
 * @param {Package} item
 */
const component = ({ name, version, license }) => ({
  name,
  version,
  purl: `pkg:npm/${name.replace("@", "%40")}@${encodeURIComponent(version)}`,
  licenses: typeof license === "string" ? [{ expression: license }] : [],
});

/**
 * Writes THIRD_PARTY_LICENSES.txt and components.json, for every package that has a file among `inputs`.
 * @param {string} folder
 * @param {string[]} inputs
 * @param {string} heading
 * @param {string[]} others further notices
 */
export function writeLicenses(folder, inputs, heading, others = []) {
  const packages = packagesOf(inputs);
  const sections = [heading, ...packages.map(notice), ...others];
  writeFileSync(join(folder, "components.json"), JSON.stringify(packages.map(component)));
  writeFileSync(join(folder, "THIRD_PARTY_LICENSES.txt"), `${sections.join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
}
