declare module "papaparse";

/** build.mjs declares it at the top of the bundle. */
declare const duckdbGlobals: object;
