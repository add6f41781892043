// Starts Pyodide, and calls into it.
//
// Python has one stack, which JSPI suspends where it calls system(3): that has no other use here. Nothing else
// enters the interpreter meanwhile. So it blocks as a native one does, and runs asyncio's own loop in place of Pyodide's.

import { loadPyodide } from "pyodide";
import createModule from "pyodide/pyodide.asm.mjs";
import { info } from "pyodide/pyodide-lock.json";
import { waitForCalls } from "./calls.js";
import { addArchive, HOME } from "./library.js";

const { instantiate, promising, Suspending } = /** @type {any} */ (WebAssembly);
// Python raises RecursionError by the size of C's stack, which lies in Wasm's memory. Each call also takes room on
// V8's stack, whose overflow Python cannot survive, so C's must run out first. See stack_frames.mjs.
const C_STACK_BYTES = 900 * 1024;
const EAFNOSUPPORT = 5;

/**
 * Emscripten's own hold a pool of bytes, which every worker would share.
 * @param {any} FS
 */
function replaceRandomDevices(FS) {
  /** @type {(stream: unknown, heap: Int8Array<ArrayBuffer>, offset: number, length: number) => number} */
  const read = (_stream, heap, offset, length) =>
    crypto.getRandomValues(heap.subarray(offset, offset + Math.min(length, 65536))).length;
  for (const path of ["/dev/random", "/dev/urandom"]) FS.registerDevice(FS.stat(path).rdev, { read });
}

/**
 * @param {LanguageRuntime} runtime
 * @param {(name: string) => any} requireLibrary
 * @returns {Promise<{ pyodide: any, native: any, call(address: number): Promise<boolean> }>} `native` has the C
 *   functions. `call` calls the Python function at an address, and says whether it returned.
 */
export async function startInterpreter(runtime, requireLibrary) {
  /** @type {any} */
  let native;
  pyodideShell.performance = { now: runtime.now };
  pyodideShell.instantiate = async (/** @type {unknown} */ source, /** @type {any} */ imports) => {
    if (!imports?.env?._emscripten_system || native) return instantiate(source, imports);
    const module = requireLibrary("#pyodide.wasm");
    const env = {
      ...imports.env,
      _emscripten_system: new Suspending(waitForCalls),
      __syscall_socket: () => -EAFNOSUPPORT,
    };
    const instance = new WebAssembly.Instance(module, { ...imports, env });
    native = instance.exports;
    return { instance, module };
  };

  const pyodide = await loadPyodide({
    indexURL: "/",
    createPyodideModule: createModule,
    lockFileContents: /** @type {any} */ ({ info, packages: {} }),
    jsglobals: {},
    env: { HOME: "/", PYTHONPATH: `${HOME}/lib`, PYTHONUTF8: "1", PYTHONDONTWRITEBYTECODE: "1" },
    fsInit: async (FS) => addArchive(FS, requireLibrary("#library.zip")),
  });
  for (const [fd, set] of /** @type {const} */ ([
    [1, pyodide.setStdout],
    [2, pyodide.setStderr],
  ])) {
    set({ write: (bytes) => (runtime.write(fd, bytes), bytes.length) });
  }
  pyodide.setStdin({ read: () => 0 });
  replaceRandomDevices(pyodide.FS);

  // This one keeps the index of a write-ahead log in memory. The default would map a file, which cannot be done.
  native.sqlite3_vfs_register(
    native.sqlite3_vfs_find(/** @type {any} */ (pyodide)._module.stringToNewUTF8("unix-excl")),
    1,
  );

  const top = native.emscripten_stack_get_current();
  native.PyUnstable_ThreadState_SetStackProtection(native.PyThreadState_Get(), top - C_STACK_BYTES, C_STACK_BYTES);

  const callObject = promising(native.PyObject_CallNoArgs);
  return { pyodide, native, call: async (address) => (await callObject(address)) !== 0 };
}
