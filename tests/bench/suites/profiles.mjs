// isolated-vm gets the very bundle that the profile loads, or DuckDB's build for WebAssembly, with V8's code cache, in
// a new isolate for each job.

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "../../../worker/profiles/node_modules/esbuild/lib/main.js";
import ivm from "isolated-vm";
import { duckdbWasmBundle, WASM_FILE } from "../lib/duckdb_wasm.mjs";
import { checkAnswers, interleaved, latencies, median, summarize } from "../lib/measure.mjs";
import { program } from "../lib/sandboxd.mjs";

const RIVAL = "isolated-vm, loading the bundle";
const ISOLATE = { memoryLimit: 1024 };

const WORKLOADS = [
  {
    title: "a one-page PDF",
    profile: "documents",
    rivalSources: () => [profileBundle("documents", "pdf-lib")],
    code: `async (data) => {
      const { PDFDocument, StandardFonts } = require("pdf-lib");
      const pdf = await PDFDocument.create();
      const font = await pdf.embedFont(StandardFonts.Helvetica);
      pdf.addPage().drawText(data, { x: 50, y: 700, size: 24, font });
      return pdf.save();
    }`,
    data: "Invoice 42",
    read: (value) => (value.$bytes ? Buffer.from(value.$bytes, "base64") : Buffer.from(value)).toString("latin1", 0, 8),
    expected: "%PDF-1.7",
    jobsInRound: 15,
    intervalMs: 50,
    atLeast: 10,
  },
  {
    title: "a DuckDB query over 100 rows",
    profile: "data",
    rivalSources: () => [duckdbWasmBundle()],
    wasm: WASM_FILE,
    code: `(data) => require("duckdb").query("SELECT k, sum(n) AS total FROM t GROUP BY k ORDER BY k", { t: data })`,
    data: Array.from({ length: 100 }, (_, n) => ({ k: n % 2 ? "odd" : "even", n })),
    read: (rows) => rows,
    expected: [
      { k: "even", total: 2450 },
      { k: "odd", total: 2500 },
    ],
    jobsInRound: 3,
    intervalMs: 200,
    atLeast: 300,
  },
];

// What the bundles need beyond V8's own globals.
const GLOBALS = buildSync({
  stdin: {
    contents: `
      const { TextDecoder, TextEncoder } = require("@exodus/bytes/encoding-lite.js");
      const crypto = { getRandomValues: (array) => (array.forEach((_, at) => (array[at] = Math.random() * 256)), array) };
      const setTimeout = (callback) => void Promise.resolve().then(callback);
      const timers = { setTimeout, clearTimeout() {}, performance: { now: Date.now } };
      Object.assign(globalThis, { TextDecoder, TextEncoder, crypto, ...timers });
      globalThis.modules = {};
      globalThis["require"] = (name) => modules[name];`,
    resolveDir: fileURLToPath(new URL("../../../worker/guest", import.meta.url)),
  },
  bundle: true,
  platform: "neutral",
  format: "iife",
  write: false,
}).outputFiles[0].text;

function profileBundle(profile, name) {
  const source = readFileSync(join(dirname(program), "../share/sandboxd/profiles", profile, `${name}.cjs`));
  return `modules["${name}"] = ((module, exports = module.exports) => { ${source}\n; return module.exports; })({ exports: {} });`;
}

function loadingRunner({ rivalSources, wasm, code, data }) {
  const sources = [GLOBALS, ...rivalSources()];
  const compiler = new ivm.Isolate(ISOLATE);
  const caches = sources.map((source) => compiler.compileScriptSync(source, { produceCachedData: true }).cachedData);
  const wasmBytes = wasm && new ivm.ExternalCopy(new Uint8Array(readFileSync(wasm)));

  return async () => {
    const isolate = new ivm.Isolate(ISOLATE);
    try {
      const context = await isolate.createContext();
      for (const [index, source] of sources.entries()) {
        await (await isolate.compileScript(source, { cachedData: caches[index] })).run(context);
        if (index > 0 || !wasm) continue;
        await context.evalClosure(`modules.wasm = new WebAssembly.Module($0)`, [wasmBytes.copyInto()]);
      }
      const options = { arguments: { copy: true }, result: { copy: true, promise: true }, timeout: 60_000 };
      return await context.evalClosure(`return (${code})($0)`, [data], options);
    } finally {
      isolate.dispose();
    }
  };
}

export default async function profiles({ client }, report) {
  for (const workload of WORKLOADS) {
    const { profile, code, data, read, jobsInRound, intervalMs } = workload;
    const loading = loadingRunner(workload);
    let serial = 0;
    const contenders = {
      sandboxd: () => client.run(`${code} // ${++serial}`, data, { profile }).then(read),
      [RIVAL]: () => loading().then(read),
    };
    await checkAnswers(contenders, workload.expected);
    const samples = await interleaved(contenders, 4, (job) => latencies(job, jobsInRound, intervalMs));
    const medians = summarize(samples, median);
    report.figures(`${workload.title}: median latency, one job every ${intervalMs} ms`, "ms", medians);
    report.target(`${workload.title}, times faster than isolated-vm`, medians[RIVAL] / medians.sandboxd, {
      atLeast: workload.atLeast,
    });
  }
}
