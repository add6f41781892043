import { withPristineBuiltins } from "./pristine.js";
import * as resident from "./resident.js";

/** @type {Record<string, unknown>} */
const loaded = Object.assign(Object.create(null), { resident: { ...resident } });

// Compiling is most of what a first use costs. These are compiled in the template, though not run.
const COMMON = `base64 buffer codecs consoleTable crypto cryptoPrimitives domException events
  structuredClone textCoding url webCrypto webidl`;
/** @type {Record<string, ((natives: typeof host) => unknown) | undefined>} */
const compiled = Object.create(null);

/** @param {string} bundle */
export const precompile = (bundle) => void (compiled[bundle] = host.compileWholeBundle(bundle));

for (const bundle of COMMON.split(/\s+/)) precompile(bundle);

host.load = (bundle) =>
  (loaded[bundle] ??= withPristineBuiltins(() => (compiled[bundle] ?? host.compileBundle(bundle))(host)));
