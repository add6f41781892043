declare module "papaparse";
declare module "#duckdb.wasm";

/** build.mjs declares it at the top of the bundle. */
declare const duckdbGlobals: object;
