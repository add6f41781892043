declare module "papaparse";
declare module "#duckdb.wasm";

/** build.mjs declares it at the top of the bundle. */
declare const duckdbGlobals: object;

declare module "*.py" {
  const source: string;
  export default source;
}
declare module "pyodide/pyodide.asm.mjs";
/** See python/bundle.mjs. */
declare const pyodideShell: Record<string, unknown>;
