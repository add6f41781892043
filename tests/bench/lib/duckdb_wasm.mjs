// The least that gives `query` to an isolate, which can load no native code.

import { fileURLToPath } from "node:url";
import { buildSync } from "../../../worker/profiles/node_modules/esbuild/lib/main.js";

const FOLDER = new URL("../node_modules/@duckdb/duckdb-wasm/dist/", import.meta.url);
export const WASM_FILE = new URL("duckdb-eh.wasm", FOLDER);

const SOURCE = `
  import { createDuckDB, DEFAULT_RUNTIME, VoidLogger } from "./duckdb-browser-blocking.mjs";
  async function query(sql, tables) {
    const unused = { mainModule: "", mainWorker: "" };
    const bindings = await createDuckDB({ mvp: unused, eh: unused }, new VoidLogger(), DEFAULT_RUNTIME);
    bindings.instantiateWasm = (imports, done) => {
      globalThis.DUCKDB_RUNTIME = DEFAULT_RUNTIME;
      Promise.resolve(new WebAssembly.Instance(modules.wasm, imports)).then((made) => done(made, modules.wasm));
      return {};
    };
    await bindings.instantiate();
    bindings.open({ query: { castBigIntToDouble: true, castDecimalToDouble: true } });
    const connection = bindings.connect();
    for (const [name, rows] of Object.entries(tables)) {
      const literal = (value) => (typeof value === "string" ? "'" + value + "'" : value);
      const values = rows.map((row) => "(" + Object.values(row).map(literal) + ")");
      connection.query("CREATE TABLE " + name + " AS FROM (VALUES " + values + ") v(" + Object.keys(rows[0]) + ")");
    }
    return connection.query(sql).toArray().map((row) => row.toJSON());
  }
  modules.duckdb = { query };`;

export const duckdbWasmBundle = () =>
  buildSync({
    stdin: { contents: SOURCE, resolveDir: fileURLToPath(FOLDER) },
    bundle: true,
    format: "iife",
    define: { process: "undefined" },
    logLevel: "error",
    write: false,
  }).outputFiles[0].text;
