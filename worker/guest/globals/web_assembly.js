// V8 leaves these two to its embedder.

const { compile, instantiate } = /** @type {any} */ (globalThis).WebAssembly;

/** @param {unknown} source */
const bytesOf = (source) => host.load("fetch").moduleBytes(source);

Object.assign(/** @type {any} */ (globalThis).WebAssembly, {
  /** @type {(source: unknown, options?: unknown) => Promise<unknown>} */
  compileStreaming: async (source, options = undefined) => compile(await bytesOf(source), options),
  /** @type {(source: unknown, imports?: unknown, options?: unknown) => Promise<unknown>} */
  instantiateStreaming: async (source, imports = undefined, options = undefined) =>
    instantiate(await bytesOf(source), imports, options),
});
