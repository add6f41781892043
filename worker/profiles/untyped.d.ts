declare module "papaparse";

declare module "*.py" {
  const source: string;
  export default source;
}
declare module "pyodide/pyodide.asm.mjs";
/** See python/bundle.mjs. */
declare const pyodideShell: Record<string, unknown>;

declare module "#*.ttf";
declare module "#resvg.wasm";
/** See common/bundle.mjs. */
declare module "#advances" {
  const advances: Record<"sans" | "sansBold" | "mono", Record<number, number | undefined>>;
  export default advances;
}
