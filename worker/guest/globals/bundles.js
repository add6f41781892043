import { withPristineBuiltins } from "./pristine.js";
import * as resident from "./resident.js";

/** @type {Record<string, unknown>} */
const loaded = Object.assign(Object.create(null), { resident: { ...resident } });

// Compiling is most of what a first use costs. These are compiled in the template, though not run.
const COMMON = `blobBinding codecs consoleTable crypto cryptoPrimitives exchange transferable webidl node:internal/perf/timerify
  node:internal/webidl node:internal/webstreams/adapters node:internal/webstreams/util`;
/** @type {Record<string, ((natives: typeof host) => unknown) | undefined>} */
const compiled = Object.create(null);

/** @param {string} bundle */
export const precompile = (bundle) => void (compiled[bundle] ??= host.compileWholeBundle(bundle));

for (const bundle of COMMON.split(/\s+/)) precompile(bundle);

let compile = host.compileBundle;

host.load = (bundle) => (loaded[bundle] ??= withPristineBuiltins(() => (compiled[bundle] ?? compile(bundle))(host)));

/**
 * Runs `action` in the template. Workers share the bundles that it loads, each compiled whole.
 * @param {() => void} action
 */
export function preload(action) {
  compile = host.compileWholeBundle;
  withPristineBuiltins(action);
  compile = host.compileBundle;
}
