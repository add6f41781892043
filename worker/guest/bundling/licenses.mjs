import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** @param {string} folder a package's */
function notice(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  if (files.length === 0) throw new Error(`the package ${name} has no licence file`);
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/**
 * The licence of every package that has a file among `inputs`.
 * @param {string[]} inputs
 * @param {string} heading
 */
export function licenses(inputs, heading = "sandboxd-worker includes these packages.") {
  const folders = new Set(inputs.flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const notices = [...folders].sort().map(notice);
  return `${[heading, ...notices].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
