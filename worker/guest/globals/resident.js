// What other bundles take from the runtime's. bundling/bundle.mjs has the same list.

export * from "./errors.js";
export * from "./inspect.js";
export * from "./lifecycle.js";
export * from "./microtasks.js";
export * from "./performance.js";
export * from "./ticks.js";
export * from "./timers.js";
export * from "./types.js";
