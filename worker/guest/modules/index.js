import { precompile, preload } from "../globals/bundles.js";
import { isPrivate, libraryNames, loadLibrary } from "./libraries.js";

const FROM_NODE = `assert assert/strict async_hooks diagnostics_channel events path punycode querystring readline
  readline/promises stream stream/consumers stream/promises string_decoder timers/promises util zlib`;
const SMALL = "console constants http https module os perf_hooks stream/web timers tty url";
/** They can be imported, and fail when they are used, so they are not offered to a script's author. */
const UNAVAILABLE = "child_process cluster dgram dns dns/promises http2 inspector net repl tls v8 vm worker_threads";

// To run these would cost a job up to 10 ms, mostly in page faults, so the template does. They keep no state of a job's.
const PRELOADED = `assert async_hooks events fs path querystring readline readline/promises stream stream/consumers
  stream/promises string_decoder timers/promises url util zlib internal/abort_controller internal/assert/assertion_error
  internal/events/abort_listener internal/fixed_queue internal/fs/streams internal/streams/from internal/util/comparisons`;
// These are only compiled there: `process` and `stdio` add to every job's work once they have run.
const PRECOMPILED = "process smallModules stdio stringDecoderBinding";

/** @param {string} text */
const words = (text) => text.split(/\s+/);
/** @param {string} bundle */
const defaultOf = (bundle) => host.load(bundle).default;

for (const bundle of words(PRECOMPILED)) precompile(bundle);

// What all of Node's modules build on runs in the template, before a script can have changed a built-in.
/** @type {typeof import("./node/library.js")} */
const nodeLibrary = host.load("nodeLibrary");
const { requireFromNode } = nodeLibrary;
for (const id of ["per_context/primordials", "errors", "util", "validators"]) requireFromNode(`internal/${id}`);
preload(() => words(PRELOADED).forEach(requireFromNode));

export const { bytesOfBlob, isEventSource } = nodeLibrary;

/** @type {Record<string, (() => unknown) | undefined>} */
const modules = Object.assign(Object.create(null), {
  buffer: () => defaultOf("buffer"),
  crypto: () => defaultOf("crypto"),
  fs: () => defaultOf("fs"),
  "fs/promises": () => defaultOf("fs").promises,
  "path/posix": () => requireFromNode("path").posix,
  "path/win32": () => requireFromNode("path").win32,
  process: () => host.load("process").process,
  "util/types": () => requireFromNode("util").types,
});
for (const id of words(FROM_NODE)) modules[id] = () => requireFromNode(id);
for (const id of words(`${SMALL} ${UNAVAILABLE}`)) modules[id] = () => host.load("smallModules").smallModule(id);

host.builtinModules = Object.keys(modules).sort();
for (const name of host.builtinModules) modules[`node:${name}`] = modules[name];
const offered = host.builtinModules.filter((name) => !words(UNAVAILABLE).includes(name));

/** @returns {string[]} without `node:` */
export const moduleNames = () => [...new Set([...libraryNames, ...offered])];

/**
 * @param {string} name with or without `node:`
 * @returns {any} what `require` gives, or undefined if there is no such module
 */
export const loadModule = (name) => (isPrivate(name) ? undefined : (loadLibrary(name) ?? modules[name]?.()));
