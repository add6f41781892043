// Writes what `sandboxctl profile add` runs, as one script and esbuild's program: node build.mjs OUTPUT_FOLDER

import { chmodSync, copyFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";

const folder = process.argv[2];
await build({
  entryPoints: [join(import.meta.dirname, "main.mjs")],
  outfile: join(folder, "bundler.cjs"),
  bundle: true,
  platform: "node",
  target: "node18",
  banner: { js: 'process.env.ESBUILD_BINARY_PATH = __dirname + "/esbuild";' },
  logLevel: "error",
});
copyFileSync(createRequire(import.meta.url).resolve("@esbuild/linux-x64/bin/esbuild"), join(folder, "esbuild"));
chmodSync(join(folder, "esbuild"), 0o755);
