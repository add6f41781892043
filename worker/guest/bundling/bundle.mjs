import { readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { patches, replacements } from "./adaptations.mjs";

/** The files that globals/resident.js exports. Other bundles use the runtime's copy, and so share its state. */
const RESIDENT = ["errors", "inspect", "lifecycle", "microtasks", "performance", "ticks", "timers", "types"].map(
  (name) => `globals/${name}.js`,
);

/** @type {string[]} */
const STANDARD_GLOBALS = runInNewContext("Object.getOwnPropertyNames(globalThis)").filter(
  (/** @type {string} */ name) => !["undefined", "NaN", "Infinity", "eval", "console"].includes(name),
);

const SAVE_INTRINSICS = "host.intrinsics = Object.create(null, Object.getOwnPropertyDescriptors(globalThis));";

/**
 * Turns the import of another bundle's entry point into a call of `host.load`, and adapts the packages.
 * @param {string} entry
 * @param {Record<string, string>} entryPoints
 * @returns {import("esbuild").Plugin}
 */
function linker(entry, entryPoints) {
  const owners = new Map(Object.entries(entryPoints).map(([name, file]) => [file, name]));
  if (entry !== entryPoints.runtime) for (const file of RESIDENT) owners.set(file, "resident");
  owners.delete(entry);
  return {
    name: "linker",
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^[^.]/ }, ({ path, importer }) => {
        const replacement = replacements.find((row) => row.of === path && importer.includes(row.in));
        return replacement && { path: resolve(replacement.by) };
      });
      onLoad({ filter: /\.js$/ }, async ({ path }) => {
        const file = relative(".", path);
        const owner = owners.get(file);
        if (owner) return { contents: `export const {${await exportsOf(file)}} = host.load("${owner}");` };
        return file in patches ? { contents: patched(file) } : undefined;
      });
    },
  };
}

/**
 * Serves "tables:NAME".
 * @param {Record<string, object>} tables
 * @returns {import("esbuild").Plugin}
 */
const tableLoader = (tables) => ({
  name: "tables",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^tables:/ }, ({ path }) => ({ path: path.split(":")[1], namespace: "tables" }));
    onLoad({ filter: /^/, namespace: "tables" }, ({ path }) => ({
      contents: JSON.stringify(tables[path]),
      loader: "json",
    }));
  },
});

/** @param {string} file */
async function exportsOf(file) {
  const { metafile } = await build({ entryPoints: [file], format: "esm", metafile: true, write: false });
  return Object.values(metafile.outputs)[0].exports.filter((name) => name !== "default");
}

/** @param {string} file */
function patched(file) {
  let source = readFileSync(file, "utf8");
  for (const [from, to] of patches[file]) {
    if (!source.includes(from)) throw new Error(`${file} no longer holds ${from}: see adaptations.mjs`);
    source = source.replaceAll(from, () => to);
  }
  return source;
}

/**
 * A script may replace or shadow `Map`, say. This opens a block in which the name still means V8's.
 * @param {string} code
 */
const bindIntrinsics = (code) =>
  `{const {${STANDARD_GLOBALS.filter((name) => new RegExp(`\\b${name}\\b`).test(code))}} = host.intrinsics;`;

/**
 * A bundle is the body of a function that takes `host` and returns the exports.
 * @param {string} entry
 * @param {Record<string, string>} entryPoints every bundle's entry point, by name
 * @param {Record<string, object>} tables what worker/tables/main.cc wrote
 */
export async function bundle(entry, entryPoints, tables) {
  const isLibrary = /^(globals|modules)\//.test(entry);
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    format: "iife",
    globalName: "exported",
    // Packages choose their code by what they find on the global object, where they must see nothing of a script's.
    ...(isLibrary && { define: { globalThis: "host.intrinsics" }, platform: "neutral", mainFields: ["main"] }),
    plugins: [tableLoader(tables), linker(entry, entryPoints)],
    logOverride: { "import-is-undefined": "error" },
    charset: "ascii",
    minifyWhitespace: true,
    legalComments: "none",
    metafile: true,
    write: false,
  });
  const code = outputFiles[0].text;
  const isRuntime = entry === entryPoints.runtime;
  const prologue = (isRuntime ? SAVE_INTRINSICS : "") + (isRuntime || isLibrary ? bindIntrinsics(code) : "{");
  const inputs = Object.keys(metafile.inputs).filter((input) => !input.startsWith("tables:"));
  return { source: `"use strict";${prologue}${code}return exported;}`, inputs };
}
