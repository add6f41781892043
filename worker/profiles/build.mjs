// Writes the files of the built-in profiles: node build.mjs OUTPUT_FOLDER [PROFILE]
// policy/config/builtin_profiles.cc names them.

import { copyFileSync, mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { build } from "esbuild";
import { writeLicenses } from "../guest/bundling/licenses.mjs";
import { commonBundles, commonCopies } from "./common/bundle.mjs";
import { correctedFontkit } from "./documents/fontkit.mjs";
import { pythonBundle } from "./python/bundle.mjs";
import { shellBundle } from "./shell/bundle.mjs";

/** @param {string} file */
const local = (file) => resolve(import.meta.dirname, file);

/** @type {Record<string, import("esbuild").BuildOptions>} by output; each is bundled from its namesake here */
const bundles = {
  ...commonBundles,
  "documents/pdf-lib.cjs": {},
  "documents/fontkit.cjs": { plugins: [correctedFontkit] },
  "documents/docx.cjs": {},
  "documents/pptxgenjs.cjs": {
    // In a browser it would fetch images and download the result. In Node it uses files.
    inject: [local("documents/adapters/process.js")],
    alias: { "node:https": local("documents/adapters/https.js") },
    external: ["node:fs"],
    platform: "neutral",
  },
  "python/python.cjs": pythonBundle,
  "shell/shell.cjs": shellBundle,
  "data/lodash.cjs": {},
  "data/papaparse.cjs": {},
  "data/dayjs.cjs": {},
  "data/duckdb.cjs": { external: ["#duckdb", "exceljs", "node:*"] },
};

const copies = {
  ...commonCopies,
  "documents/warmup.js": "documents/warmup.js",
  "data/warmup.js": "data/warmup.js",
};

const folder = resolve(process.argv[2]);
const only = process.argv[3] ?? "";
const inputs = [];
for (const [file, options] of Object.entries(bundles)) {
  if (!file.startsWith(only)) continue;
  const { metafile } = await build({
    entryPoints: [local(file)],
    outfile: join(folder, file),
    bundle: true,
    format: "cjs",
    platform: "browser",
    mainFields: ["module", "main"],
    // Names stay, since libraries show them in their errors.
    minifyWhitespace: true,
    legalComments: "eof",
    // Or the tsconfig.json here would make every package strict.
    tsconfigRaw: {},
    metafile: true,
    logLevel: "error",
    ...options,
    alias: { jszip: "jszip/dist/jszip.min.js", ...options.alias },
    define: { global: "globalThis", ...options.define },
  });
  inputs.push(...Object.keys(metafile?.inputs ?? {}));
}
for (const [file, source] of Object.entries(copies)) {
  if (!file.startsWith(only)) continue;
  mkdirSync(dirname(join(folder, file)), { recursive: true });
  copyFileSync(local(source), join(folder, file));
}

writeLicenses(
  folder,
  [...inputs, ...Object.values(copies), "node_modules/esbuild/"],
  "The built-in profiles include these packages.",
);
