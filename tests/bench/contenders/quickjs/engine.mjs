import { newQuickJSWASMModule, newVariant, RELEASE_SYNC, shouldInterruptAfterDeadline } from "quickjs-emscripten";

const PAGES_IN_MB = 16;
const ENGINE_MB = 16;

/** A runner on this thread. The Wasm module is loaded once, and each job gets a new runtime in it. */
export async function newRunner({ timeoutMs, memoryMb }) {
  // A runtime's limit bounds each allocation but not their sum, so the module's memory has a cap too.
  const wasmMemory = new WebAssembly.Memory({
    initial: ENGINE_MB * PAGES_IN_MB,
    maximum: (ENGINE_MB + memoryMb) * PAGES_IN_MB,
  });
  const engine = await newQuickJSWASMModule(newVariant(RELEASE_SYNC, { wasmMemory }));

  const run = (code, data) => {
    using runtime = engine.newRuntime();
    runtime.setMemoryLimit(memoryMb * 2 ** 20);
    runtime.setInterruptHandler(shouldInterruptAfterDeadline(Date.now() + timeoutMs));
    using context = runtime.newContext();
    using job = context.unwrapResult(context.evalCode(`(json) => JSON.stringify((${code})(JSON.parse(json)))`));
    using json = context.newString(JSON.stringify(data));
    using value = context.unwrapResult(context.callFunction(job, context.undefined, json));
    return JSON.parse(context.getString(value));
  };

  // V8 optimizes Wasm between calls only, so a long first job would run in an unoptimized interpreter.
  for (let n = 0; n < 20; n++) run("(count) => { while (count > 0) count--; return count; }", 50_000);
  return run;
}
