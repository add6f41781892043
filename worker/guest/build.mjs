// Bundles the guest's JavaScript, and writes the C++ file that embeds it: node build.mjs OUTPUT_FOLDER
// The folder must hold tables.json.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { bundle } from "./bundling/bundle.mjs";
import { writeLicenses } from "./bundling/licenses.mjs";
import { nodeBundles, nodeNotice } from "./bundling/node_library.mjs";

// The template runs the first two. Each of the others is run by `host.load`, when a script first needs it.
const entryPoints = {
  runtime: "runtime/index.js",
  code: "code/index.js",

  base64: "globals/text/base64.js",
  codecs: "globals/text/codecs.js",
  consoleTable: "globals/console/table.js",
  domException: "globals/dom_exception.js",
  exchange: "globals/fetch/exchange.js",
  fetch: "globals/fetch/index.js",
  idna: "globals/url/idna.js",
  messaging: "globals/messaging/index.js",
  navigator: "globals/navigator.js",
  structuredClone: "globals/structured_clone.js",
  temporal: "globals/temporal.js",
  temporalPolyfill: "globals/temporal_polyfill.js",
  textCoding: "globals/text/coding.js",
  url: "globals/url/index.js",
  urlPattern: "globals/url/pattern.js",
  webCrypto: "globals/crypto/index.js",
  webEncodings: "globals/text/web_encodings.js",
  webidl: "globals/webidl.js",

  buffer: "modules/buffer.js",
  crypto: "modules/crypto/index.js",
  cryptoPrimitives: "modules/crypto/primitives/index.js",
  fs: "modules/fs/index.js",
  http: "modules/http/index.js",

  blobBinding: "modules/node/blob_binding.js",
  callSites: "globals/call_sites.js",
  consoleClass: "globals/console/console_class.js",
  dotenv: "modules/node/dotenv.js",
  fileHandle: "modules/fs/file_handle.js",
  fsInternals: "modules/node/fs_internals.js",
  nodeLibrary: "modules/node/library.js",
  process: "modules/process/index.js",
  smallModules: "modules/small_modules.js",
  stdio: "modules/process/stdio.js",
  stringDecoderBinding: "modules/node/string_decoder_binding.js",
  transferable: "modules/node/transferable.js",
  unavailable: "modules/unavailable.js",
  urlInternals: "modules/node/url_internals.js",
  zlibBinding: "modules/node/zlib_binding.js",
};
const folder = resolve(process.argv[2]);
const tables = JSON.parse(readFileSync(join(folder, "tables.json"), "utf8"));

const definitions = [];
const rows = [];
const inputs = [];
const bundles = await nodeBundles();
for (const [name, entry] of Object.entries(entryPoints)) {
  bundles.push({ name, ...(await bundle(entry, entryPoints, tables)) });
}
for (const [index, { name, source, inputs: used }] of bundles.entries()) {
  if (Buffer.byteLength(source) !== source.length) throw new Error(`the bundle ${name} is not ASCII`);
  const file = join(folder, `${name.replace(/[:/]/g, "-")}.js`);
  writeFileSync(file, source);
  inputs.push(...used);
  definitions.push(
    `// ${createHash("sha256").update(source).digest("hex")}`,
    `asm(R"(.pushsection .rodata; bundle_${index}: .incbin "${file}"; .popsection)");`,
    `extern "C" [[gnu::visibility("hidden")]] const char bundle_${index}[];`,
  );
  rows.push(`{"${name}", {bundle_${index}, ${source.length}}},`);
}

writeLicenses(folder, inputs, "sandboxd-worker includes these packages.", [nodeNotice()]);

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
