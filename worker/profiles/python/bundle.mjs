import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { withLargerFrames } from "./stack_frames.mjs";

/** Writes pyodide.wasm beside the bundle. @type {import("esbuild").Plugin} */
const interpreter = {
  name: "interpreter",
  setup: (build) =>
    build.onEnd(() => {
      const module = readFileSync(new URL(import.meta.resolve("pyodide/pyodide.asm.wasm")));
      writeFileSync(join(dirname(build.initialOptions.outfile ?? ""), "pyodide.wasm"), withLargerFrames(module));
    }),
};

/** @type {import("esbuild").BuildOptions} */
export const pythonBundle = {
  external: ["node:*", "ws"],
  plugins: [interpreter],
  loader: { ".py": "text" },
  // Pyodide runs as in a JavaScript shell. interpreter.js fills this in, where scripts cannot see it.
  // What Pyodide reads is its Wasm and its standard library, which are given to it in other ways.
  banner: { js: "const pyodideShell = { readbuffer: () => new ArrayBuffer(0) };" },
  define: {
    read: "pyodideShell.readbuffer",
    load: "pyodideShell.readbuffer",
    readbuffer: "pyodideShell.readbuffer",
    performance: "pyodideShell.performance",
    "WebAssembly.instantiate": "pyodideShell.instantiate",
    // Emscripten then takes random bytes from `crypto`.
    "globalThis.window": "true",
    "globalThis.MessageChannel": "undefined",
    "globalThis.process": "undefined",
    process: "undefined",
    "import.meta.url": '""',
  },
};
