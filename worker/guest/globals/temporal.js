import { inspect } from "./inspect.js";
import { DateTimeFormat, Temporal, toTemporalInstant } from "./temporal_polyfill.js";
import { refuseClones } from "./webidl.js";

/** @type {(target: object, key: PropertyKey, value: unknown) => void} */
const define = (target, key, value) =>
  void Reflect.defineProperty(target, key, { value, writable: true, configurable: true });

/** @this {any} */
function show() {
  return `${this[Symbol.toStringTag]} ${this.toJSON()}`;
}

define(Intl, "DateTimeFormat", DateTimeFormat);
define(Date.prototype, "toTemporalInstant", toTemporalInstant);
for (const name of Object.getOwnPropertyNames(Temporal)) {
  const { prototype } = Reflect.get(Temporal, name);
  if (!prototype) continue;
  define(prototype, inspect.custom, show);
  refuseClones(prototype);
}

export { Temporal };
