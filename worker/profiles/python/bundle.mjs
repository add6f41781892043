/** @type {import("esbuild").BuildOptions} */
export const pythonBundle = {
  external: ["node:*", "ws"],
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
