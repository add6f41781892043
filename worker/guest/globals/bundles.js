import { withPristineBuiltins } from "./pristine.js";
import * as resident from "./resident.js";

/** @type {Record<string, unknown>} */
const loaded = Object.assign(Object.create(null), { resident: { ...resident } });

host.load = (bundle) => (loaded[bundle] ??= withPristineBuiltins(() => host.runBundle(bundle)));
