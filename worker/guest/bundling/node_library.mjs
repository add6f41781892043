// Node's own `stream`, `events`, `zlib` and so on, as bundles. They are taken from the Node that runs this build, which
// environment.yml pins. modules/node/ runs them, and stands in for what they need of the rest of Node.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { constants as osConstants } from "node:os";
import { getSystemErrorMap } from "node:util";
import { transform } from "esbuild";

const require = createRequire(import.meta.url);

const PUBLIC = `assert assert/strict async_hooks diagnostics_channel events path punycode querystring readline
  readline/promises stream stream/consumers stream/promises string_decoder timers/promises url util zlib`;
const INTERNAL = `assert assert/assertion_error assert/myers_diff assert/utils async_context_frame
  async_local_storage/async_context_frame async_local_storage/run_scope constants deps/minimatch/index errors
  events/abort_listener events/symbols fixed_queue fs/glob fs/streams mime per_context/primordials querystring
  readline/callbacks readline/emitKeypressEvents readline/interface readline/promises readline/utils repl/history
  streams/add-abort-signal streams/compose streams/destroy streams/duplex streams/duplexify streams/duplexpair
  streams/end-of-stream streams/from streams/legacy streams/operators streams/passthrough streams/pipeline
  streams/readable streams/state streams/transform streams/utils streams/writable util util/colors util/comparisons
  util/debounce util/diff util/parse_args/parse_args util/parse_args/utils util/throttle validators webstreams/adapters`;
/** The web platform's interfaces, which globals/index.js installs. */
const WEB = `abort_controller blob event_target file perf/observe perf/performance perf/performance_entry
  perf/resource_timing perf/timerify perf/usertiming webidl webstreams/compression webstreams/encoding
  webstreams/queuingstrategies webstreams/readablestream webstreams/transfer webstreams/transformstream webstreams/util
  webstreams/writablestream`;

/** The modules whose functions modules/unavailable.js must know by name. */
const LISTED = `child_process cluster crypto dgram dns dns/promises fs fs/promises http http2 https inspector module net os
  perf_hooks repl tls tty v8 vm worker_threads`;

/**
 * As in adaptations.mjs.
 * @type {Record<string, [from: string, to: string][]>}
 */
const patches = {
  // It makes some 400 classes, of which a job uses a few.
  "internal/errors": [
    [
      "function E(sym, val, def, ...otherClasses) {",
      `function E(...row) { host.defineLazily(codes, row[0], () => ReflectApply(makeClass, undefined, row)); }
       function makeClass(sym, val, def, ...otherClasses) {`,
    ],
    ["codes[sym] = ErrClass;", "return ErrClass;"],
  ],
  "internal/blob": [
    // Only `resolveObjectURL` needs it.
    ["require('internal/url')", "{}"],
    // Its stream reads ahead, which would count as work that a job dropped.
    ["require('timers')", "{ setImmediate: require('internal/process/task_queues').queueMicrotask }"],
  ],
  // A script that reads into a Buffer has loaded that already.
  "internal/webstreams/readablestream": [
    ["const { Buffer } = require('buffer');", ""],
    ["ctor === Buffer", "ctor.isBuffer"],
    ["return Buffer.from(", "return ctor.from("],
  ],
  // Only the REPL keeps its history in a file.
  "internal/repl/history": ["path", "fs", "os"].map((name) => [`require('${name}')`, "undefined"]),
  // To ask for them would make them.
  "internal/streams/readable": [
    ["dest !== process.stdout", "!dest._isStdio"],
    ["dest !== process.stderr", "true"],
  ],
};

/** @param {string} text */
const words = (text) => text.split(/\s+/);

/** @param {string} id */
async function moduleBundle(id) {
  let source = /** @type {any} */ (process).binding("natives")[id];
  if (source === undefined) throw new Error(`Node ${process.version} has no ${id}: see node_library.mjs`);
  for (const [from, to] of patches[id] ?? []) {
    if (!source.includes(from)) throw new Error(`Node's ${id} no longer holds ${from}: see node_library.mjs`);
    source = source.replace(from, () => to);
  }
  // The formatter is always loaded, and the rest of `util` is not.
  source = source.replace(/(?<=const \{\s*inspect,?\s*\} = require\(')util(?=')/, "internal/util/inspect");
  const { code } = await transform(source, { charset: "ascii", minifyWhitespace: true, legalComments: "none" });
  const parameters = "exports,require,module,process,internalBinding,primordials";
  return `"use strict";return host.load("nodeLibrary").run("${id}",function(${parameters}){${code}});`;
}

/** @param {string} id */
const functionsOf = (id) =>
  Object.entries(Object.getOwnPropertyDescriptors(require(id)))
    .filter(([name, { enumerable }]) => enumerable && !name.startsWith("_"))
    .filter(([name]) => typeof require(id)[name] === "function")
    .map(([name]) => name);

/** Each is JSON, so that only those that a job uses are parsed. None is about the machine that builds. */
function factsBundle() {
  const { METHODS, STATUS_CODES } = require("http");
  const facts = {
    errors: [...getSystemErrorMap()],
    fs: require("fs").constants,
    http: { METHODS, STATUS_CODES },
    http2: require("http2").constants,
    os: osConstants,
    versions: { node: process.versions.node, v8: process.versions.v8 },
    // JSON has no Infinity, and reads this as one.
    zlib: { ...require("zlib").constants, Z_MAX_CHUNK: "1e999" },
    ...Object.fromEntries(words(LISTED).map((id) => [`functions of ${id}`, functionsOf(id)])),
  };
  const texts = Object.entries(facts).map(([name, fact]) => [name, JSON.stringify(fact).replace('"1e999"', "1e999")]);
  return `return ${JSON.stringify(Object.fromEntries(texts))};`;
}

/** @returns {Promise<{ name: string, source: string, inputs: string[] }[]>} */
export async function nodeBundles() {
  // `process.binding` is the one way to Node's sources.
  process.noDeprecation = true;
  const bundles = [{ name: "nodeFacts", source: factsBundle(), inputs: [] }];
  for (const id of [...words(PUBLIC), ...words(`${INTERNAL} ${WEB}`).map((name) => `internal/${name}`)]) {
    bundles.push({ name: `node:${id}`, source: await moduleBundle(id), inputs: [] });
  }
  return bundles;
}

/** The parts of Node's LICENSE that cover those modules. */
export const nodeNotice = () =>
  `Modules of Node.js ${process.versions.node} (MIT)\n\n` +
  readFileSync(new URL("NODE_LICENSE.txt", import.meta.url), "utf8");
