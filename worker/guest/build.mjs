// Bundles the guest's JavaScript, and writes the C++ file that embeds it: node build.mjs OUTPUT_FOLDER
// The folder must hold tables.json.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { bundle } from "./bundling/bundle.mjs";
import { licenses } from "./bundling/licenses.mjs";

// The template runs the first two. Each of the others is run by `host.load`, when a script first needs it.
const entryPoints = {
  runtime: "runtime/index.js",
  code: "code/index.js",

  base64: "globals/text/base64.js",
  codecs: "globals/text/codecs.js",
  consoleTable: "globals/console/table.js",
  domException: "globals/dom_exception.js",
  events: "globals/events/index.js",
  idna: "globals/url/idna.js",
  structuredClone: "globals/structured_clone.js",
  textCoding: "globals/text/coding.js",
  url: "globals/url/index.js",
  webCrypto: "globals/web_crypto.js",
  webEncodings: "globals/text/web_encodings.js",

  assert: "modules/assert/index.js",
  buffer: "modules/buffer.js",
  comparisons: "modules/assert/comparisons.js",
  crypto: "modules/crypto/index.js",
  fs: "modules/fs/index.js",
  hashes: "modules/crypto/hashes.js",
  path: "modules/path.js",
  rareHashes: "modules/crypto/rare_hashes.js",
  util: "modules/util.js",
};
const folder = resolve(process.argv[2]);
const tables = JSON.parse(readFileSync(join(folder, "tables.json"), "utf8"));

const definitions = [];
const rows = [];
const inputs = [];
for (const [index, [name, entry]] of Object.entries(entryPoints).entries()) {
  const { source, inputs: used } = await bundle(entry, entryPoints, tables);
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

writeFileSync(join(folder, "THIRD_PARTY_LICENSES.txt"), licenses(inputs));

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
