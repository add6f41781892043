import { join } from "node:path";
import { build } from "esbuild";
import { newFolder } from "../support/processes.mjs";

const folder = newFolder();

/** Bundles a package for Node, and gives the file's path. */
export async function bundleOf(name) {
  const outfile = join(folder, `${name}.cjs`);
  await build({
    stdin: { contents: `module.exports = require("${name}")`, resolveDir: import.meta.dirname },
    outfile,
    bundle: true,
    platform: "node",
    logLevel: "error",
  });
  return outfile;
}
