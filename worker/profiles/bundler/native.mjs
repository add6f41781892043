import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { manifestIn } from "./project.mjs";
import { Refusal } from "./requests.mjs";

/**
 * @param {string} folder
 * @returns {boolean}
 */
const holdsAddon = (folder) =>
  readdirSync(folder, { withFileTypes: true }).some((entry) =>
    entry.isDirectory()
      ? entry.name !== "node_modules" && holdsAddon(join(folder, entry.name))
      : entry.name.endsWith(".node"),
  );

/**
 * Many packages load their addon only when it is first used, so a template that starts proves nothing.
 * @param {string} folder a package's
 */
export function refuseNativeCode(folder) {
  const { name, optionalDependencies = {} } = manifestIn(folder);
  const hasPlatformPackages = Object.keys(optionalDependencies).some((other) => other.includes("linux-x64"));
  if (hasPlatformPackages || existsSync(join(folder, "binding.gyp")) || holdsAddon(folder)) {
    throw new Refusal(
      `${name} has native code, which a sandbox cannot run. Use a package in JavaScript or WebAssembly`,
    );
  }
}
