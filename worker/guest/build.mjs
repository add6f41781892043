// Bundles the guest's JavaScript, and writes the C++ file that embeds it: node build.mjs OUTPUT_FOLDER

import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";

const entryPoints = { runtime: "runtime/index.js", code: "code/index.js" };
const folder = resolve(process.argv[2]);

/**
 * A bundle is the body of a function that takes `host` and returns the exports.
 * @param {string} entry
 */
async function bundle(entry) {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    format: "iife",
    globalName: "exported",
    banner: { js: '"use strict";' },
    footer: { js: "return exported;" },
    charset: "ascii",
    minifyWhitespace: true,
    legalComments: "none",
    metafile: true,
    write: false,
  });
  return { source: outputFiles[0].text, inputs: Object.keys(metafile.inputs) };
}

mkdirSync(folder, { recursive: true });
const definitions = [];
const rows = [];
const inputs = [];
for (const [index, [name, entry]] of Object.entries(entryPoints).entries()) {
  const { source, inputs: used } = await bundle(entry);
  if (Buffer.byteLength(source) !== source.length) throw new Error(`the bundle ${name} is not ASCII`);
  const file = join(folder, `${name}.js`);
  writeFileSync(file, source);
  inputs.push(...used);
  definitions.push(
    `// ${createHash("sha256").update(source).digest("hex")}`,
    `asm(R"(.pushsection .rodata; bundle_${index}: .incbin "${file}"; .popsection)");`,
    `extern "C" [[gnu::visibility("hidden")]] const char bundle_${index}[];`,
  );
  rows.push(`{"${name}", {bundle_${index}, ${source.length}}},`);
}

const output = join(folder, "embedded.cc");
writeFileSync(
  output,
  `#include "worker/engine/embedded.h"
${definitions.join("\n")}
std::span<const sandboxd::EmbeddedBundle> sandboxd::embedded_bundles() {
  static const EmbeddedBundle bundles[] = {${rows.join("\n")}};
  return bundles;
}
`,
);
/** @param {string} path */
const escaped = (path) => resolve(path).replaceAll(" ", "\\ ");
writeFileSync(join(folder, "embedded.d"), `${escaped(output)}: ${inputs.map(escaped).join(" ")}\n`);
