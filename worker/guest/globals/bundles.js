import { withPristineBuiltins } from "./pristine.js";
import * as resident from "./resident.js";

/** @type {Record<string, unknown>} */
const loaded = Object.assign(Object.create(null), { resident: { ...resident } });

// Compiling is most of what a first use costs. These are compiled in the template, though not run.
const COMMON = `assert base64 buffer codecs comparisons consoleTable crypto domException events hashes path
  structuredClone textCoding url util webCrypto`;
/** @type {Record<string, ((natives: typeof host) => unknown) | undefined>} */
const compiled = Object.create(null);
for (const bundle of COMMON.split(/\s+/)) compiled[bundle] = host.compileWholeBundle(bundle);

host.load = (bundle) =>
  (loaded[bundle] ??= withPristineBuiltins(() => (compiled[bundle] ?? host.compileBundle(bundle))(host)));
