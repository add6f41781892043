// Python, as a language of the worker. Most of the work is done in Python, by _sandbox/.

import { createHash, pbkdf2Sync, scryptSync } from "node:crypto";
import { forgetCalls, limitWait, listFinished, request, startCall, takeAnswer } from "./calls.js";
import { startInterpreter } from "./interpreter.js";
import { addFile, HOME } from "./library.js";
import { sources } from "./sources.js";
import { mountWorkspace } from "./workspace.js";

const NO_INPUT = { dataJson: "[1]", globalsJson: "", env: {}, tools: [], inSession: false };
/** Writes to the pages that most jobs do. It leaves no variable, since a session would find it. */
const TOUCH = `def f(rows):
  import collections, csv, datetime, io, json, math, re
  print(json.dumps({"n": [math.isqrt(row) for row in rows]}), file=io.StringIO())
  return {"text": f"{rows}", "sum": sum(rows) / 2}
globals().pop("f")(data)`;

/** @type {Awaited<ReturnType<typeof startInterpreter>>} */
let interpreter;
/** @type {ReturnType<typeof mountWorkspace>} */
let workspace;
/** @type {LanguageRuntime} */
let runtime;
/** @type {{ run: number, reseed: number, packages: string[] }} the addresses of two functions, and what can be imported */
let facts;
/** @type {LanguageJob} */
let job;
/** @type {LanguageEnding | undefined} */
let ending;

/** What _sandbox/ imports as `_host`. */
const host = {
  options: () => JSON.stringify({ ...job, code: undefined, dataJson: undefined, globalsJson: undefined }),
  /** @param {"code" | "dataJson" | "globalsJson"} name */
  text: (name) => job[name],
  /** @param {string} json */
  succeed: (json) => void (ending = { json }),
  /** @param {string} json of a LanguageFailure */
  fail: (json) => void (ending = JSON.parse(json)),
  /** @type {LanguageRuntime["log"]} */
  log: (level, message, kind) => runtime.log(level, message, kind),
  /** @type {LanguageRuntime["limit"]} */
  limit: (name) => runtime.limit(name),
  cpu_seconds: () => Object.values(require("node:process").cpuUsage()).reduce((sum, part) => sum + part) / 1e6,
  has_open_files: () => workspace.isAnyOpenForWriting(),

  /** @type {(name: string, argumentsJson: string) => number} */
  call_tool: (name, argumentsJson) =>
    startCall(
      runtime
        .callTool(name, argumentsJson)
        .then(({ isError, json }) => ({ error: isError ? "TOOL" : undefined, text: json })),
    ),
  /** @type {(...values: Parameters<typeof request>) => number} */
  request: (requestJson, body) => startCall(request(requestJson, body)),
  limit_wait: limitWait,
  take_answer: takeAnswer,
  list_finished: listFinished,

  /** @type {(name: string, content: Uint8Array) => Uint8Array} */
  digest: (name, content) => new Uint8Array(createHash(name).update(content).digest()),
  /** @param {Parameters<typeof pbkdf2Sync>} values */
  pbkdf2: (...values) => new Uint8Array(pbkdf2Sync(...values)),
  /** @type {(password: Uint8Array, salt: Uint8Array, size: number, optionsJson: string) => Uint8Array} */
  scrypt: (password, salt, size, optionsJson) =>
    new Uint8Array(scryptSync(password, salt, size, JSON.parse(optionsJson))),
};

/**
 * Why a job ended where Python itself could not say.
 * @param {any} [thrown] from beneath the interpreter's frames, which it cannot have left in order
 * @returns {LanguageFailure}
 */
function breakdown(thrown) {
  if (runtime.wasRefusedMemory()) return { fault: "memory", retires: true };
  const isOverflow = thrown instanceof RangeError && thrown.message.includes("call stack");
  const details = isOverflow
    ? {
        name: "RecursionError",
        message: "maximum recursion depth exceeded",
        hint: "Use a loop, or a stack of your own.",
      }
    : { name: "SystemError", message: `The script stopped the interpreter${thrown ? `: ${thrown.message}` : "."}` };
  return { fault: "runtime", ...details, retires: true };
}

/** @type {Language["run"]} */
async function run(next) {
  job = next;
  ending = undefined;
  forgetCalls();
  workspace.forgetNodes();
  try {
    await interpreter.call(facts.run);
    return ending ?? breakdown();
  } catch (thrown) {
    return breakdown(thrown);
  }
}

/** @param {(name: string) => any} requireLibrary */
async function installWheels(requireLibrary) {
  const { pyodide } = interpreter;
  const nativeFiles = runtime.libraryNames
    .filter((name) => name.endsWith(".whl"))
    .flatMap((name) => {
      addFile(pyodide.FS, "wheel", requireLibrary(name));
      try {
        return JSON.parse(pyodide.runPython('__import__("_sandbox.wheels").wheels.install()'));
      } catch (/** @type {any} */ error) {
        throw new Error(`${name}: ${error.message.trim().split("\n").at(-1)}`, { cause: error });
      }
    });
  // Once in the template, and not in each job that imports them.
  for (const path of nativeFiles) await pyodide._api.loadDynlib(path);
}

/**
 * @param {(name: string) => any} requireLibrary
 * @returns {Language}
 */
export const python = (requireLibrary) => ({
  name: "python",
  fenceLabels: ["python", "py", "python3", "py3", "ipython"],
  async start(given) {
    runtime = given;
    interpreter = await startInterpreter(runtime, requireLibrary);
    const { pyodide } = interpreter;
    for (const [name, source] of Object.entries(sources)) addFile(pyodide.FS, `lib/_sandbox/${name}.py`, source);
    pyodide.registerJsModule("_host", host);
    pyodide.runPython(
      `import sys; sys.path[:] = "${HOME}/lib", "${HOME}/wheels", "${HOME}/packages"; sys.path_importer_cache.clear()`,
    );
    await installWheels(requireLibrary);
    workspace = mountWorkspace(pyodide.FS, pyodide.ERRNO_CODES);
    facts = JSON.parse(pyodide.runPython('__import__("_sandbox.setup").setup.set_up()'));

    const warmed = await run({ ...NO_INPUT, code: sources.warm_up, name: "warm-up", isWarmUp: true });
    if ("fault" in warmed) throw new Error(warmed.stack ?? warmed.message);
    for (let round = 0; round < 150; round++) {
      const code = `import json\ndef f(x):\n  return [x, "${round}"]\n{"a": f(data)}`;
      await run({ ...NO_INPUT, code, name: "script", isWarmUp: false });
      reseed();
    }
    await run({ ...NO_INPUT, code: "", name: "warm-up", isWarmUp: true });
  },
  warmUpWorker() {
    job = { ...NO_INPUT, code: TOUCH, name: "script", isWarmUp: false };
    // It never waits, so it needs no stack that can be suspended.
    interpreter.native.PyObject_CallNoArgs(facts.run);
  },
  describe: () => ({ globals: ["ToolError", "data", "report_status", "tools"], libraries: facts.packages }),
  run,
});

export function reseed() {
  // SQLite then takes a new seed when it next needs one.
  interpreter.native.sqlite3_randomness(0, 0);
  interpreter.native.PyObject_CallNoArgs(facts.reseed);
}
