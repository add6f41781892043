// Additions to just-bash's interpreter: output as it is written, `trap`, `set -e`, and hints.
// bundle.mjs exposes the class.

import * as library from "just-bash";
import { asText, readable, textToBytes } from "./text.js";
import { declareArrays, decodeVariables } from "./variables.js";

/** @typedef {import("just-bash").ExecResult} Result */

const { prototype } = /** @type {any} */ (library).Interpreter;
const { executeCommand, executePipeline, executeScript, executeStatement, runCommand } = prototype;

/** Commands that run a script and pass its output on as it is. */
const RUNS_SCRIPT = /^(?:bash|sh|eval|source|\.)$|\//;
const SHARES_SHELL = /^(?:eval|source|\.)$/;

/** One job's run. */
export class Run {
  /** @type {any} just-bash's state of the job's own script */
  state;
  /** How many pipes, substitutions and redirections lie between the running command and the job's output. */
  captures = 0;
  /** Whether the running command's standard error goes where its standard output does, as within `{ ...; } 2>&1`. */
  mergesStreams = false;
  /** The job's output so far. */
  output = { stdout: "", stderr: "" };
  /** @type {string | undefined} the command that is about to run a script */
  scriptRunner = "bash";
  /** @type {Map<string, string>} the handlers of the running shell, by condition */
  traps = new Map();
  /** @type {Map<string, unknown>} by `export -f` */
  exportedFunctions = new Map();
  /** @type {string[]} the variables of the shell that is about to start, which it exports in turn */
  inheritedNames = [];

  /**
   * @param {(fd: 1 | 2, text: string) => void} write
   * @param {Map<string, Buffer>} streams the files /dev/stdin, /dev/stdout and /dev/stderr
   */
  constructor(write, streams) {
    this.streams = streams;
    this.write = write;
  }
}

/** @type {Run} */
let run;

/** @param {Run} next */
export const beginRun = (next) => (run = next);

/**
 * @template T
 * @param {boolean} isCaptured
 * @param {() => Promise<T>} action
 * @param {boolean} [mergesStreams] for one that is captured
 */
async function capturing(isCaptured, action, mergesStreams = false) {
  const merged = run.mergesStreams;
  run.captures += Number(isCaptured);
  if (isCaptured) run.mergesStreams = mergesStreams;
  try {
    return await action();
  } finally {
    run.captures -= Number(isCaptured);
    run.mergesStreams = merged;
  }
}

/** @type {(result: Result) => Result} */
const forPipe = (result) =>
  result.stdout.isWellFormed()
    ? result
    : {
        ...result,
        stdout: textToBytes(result.stdout).toString("latin1"),
        stdoutKind: "bytes",
        internalOutputAccounting: undefined,
      };

/** @param {any} pipeline */
prototype.executePipeline = async function (pipeline) {
  for (const command of pipeline.commands.slice(0, -1)) command.isPiped = true;
  const before = { stdout: run.output.stdout.length, stderr: run.output.stderr.length };
  // `set -e` does not hold within a command whose status is tested, such as `check || usage`.
  const { state } = this.ctx;
  const { inCondition } = state;
  state.inCondition ||= pipeline.isTested || pipeline.negated;
  const result = asText(await executePipeline.call(this, pipeline).finally(() => (state.inCondition = inCondition)));
  if (run.mergesStreams && result.stderr)
    return { ...result, stdout: result.stdout + result.stderr, stderr: "", internalOutputAccounting: undefined };
  if (run.captures > 0) return result;
  for (const [fd, name] of /** @type {const} */ ([
    [1, "stdout"],
    [2, "stderr"],
  ])) {
    // The commands within this one have written their part.
    const rest = result[name].slice(run.output[name].length - before[name]);
    run.output[name] += rest;
    if (rest) run.write(fd, readable(rest));
  }
  return result;
};

/** @type {(this: any, command: any, ...rest: unknown[]) => Promise<Result>} */
prototype.executeCommand = async function (command, ...rest) {
  const last = command.redirections?.findLast((/** @type {any} */ { operator }) => operator.includes(">"));
  const merges =
    last?.operator.startsWith("&>") || (last?.operator === ">&" && last.fd === 2 && last.target.parts[0].value === "1");
  try {
    const result = await capturing(
      Boolean(command.isPiped || last),
      () =>
        command.args?.some((/** @type {any} */ { array }) => array)
          ? declareArrays(this.ctx.state, command, (each) => executeCommand.call(this, each, ...rest))
          : executeCommand.call(this, command, ...rest),
      merges,
    );
    return command.isPiped ? forPipe(result) : result;
  } catch (/** @type {any} */ error) {
    // just-bash lets a file's error through where a redirection meets it.
    if (!error.syscall) throw error;
    return { stdout: "", stderr: `bash: ${error.message}\n`, exitCode: 1 };
  }
};

/**
 * Runs a trap's handler, and adds its output to what is on its way out.
 * @param {any} interpreter
 * @param {string} condition
 * @param {any} outcome a Result, or one of the exceptions by which just-bash leaves a script
 */
async function runTrap(interpreter, condition, outcome) {
  const handler = run.traps.get(condition);
  if (!handler || typeof outcome.exitCode !== "number") return;
  run.traps.delete(condition);
  interpreter.ctx.state.lastExitCode = outcome.exitCode;
  interpreter.ctx.state.env.set("?", String(outcome.exitCode));
  /** @type {Result} */
  const result = await executeScript.call(interpreter, library.parse(handler)).catch((/** @type {any} */ thrown) => {
    if (thrown.name !== "ExitError") throw thrown;
    outcome.exitCode = thrown.exitCode;
    outcome.exits = true;
    return thrown;
  });
  run.traps.set(condition, handler);
  outcome.stdout += result.stdout;
  outcome.stderr += result.stderr;
  if (outcome.exits && !(outcome instanceof Error) && condition === "ERR")
    throw Object.assign(result, { stdout: outcome.stdout, stderr: outcome.stderr });
}

/** @param {any} statement */
prototype.executeStatement = async function (statement) {
  const { state } = this.ctx;
  for (const pipeline of statement.pipelines.slice(0, -1)) pipeline.isTested = true;
  const mayTrap =
    run.traps.has("ERR") &&
    !state.inCondition &&
    state.callDepth === 0 &&
    statement.pipelines.at(-1)?.commands.at(-1).type === "SimpleCommand";
  if (!mayTrap) return executeStatement.call(this, statement);
  try {
    const result = { ...(await executeStatement.call(this, statement)) };
    if (result.exitCode !== 0 && !state.errexitSafe) await runTrap(this, "ERR", result);
    return result;
  } catch (/** @type {any} */ thrown) {
    if (thrown.name === "ErrexitError") await runTrap(this, "ERR", thrown);
    throw thrown;
  }
};

/** @param {any} script */
prototype.executeScript = async function (script) {
  run.state ??= this.ctx.state;
  if (!this.startShell) {
    this.startShell = this.ctx.execFn;
    this.ctx.state.exportedVars = new Set([...(this.ctx.state.exportedVars ?? []), ...run.inheritedNames.splice(0)]);
    this.ctx.execFn = (/** @type {string} */ code, /** @type {any} */ options, /** @type {unknown} */ more) => {
      // For `$(...)` within arithmetic, which alone gives no folder, just-bash would start a shell with no variables.
      if (!options?.cwd) return this.executeScript(library.parse(`(\n${code}\n)`));
      const exported = options.replaceEnv ? {} : this.buildExportedEnv();
      run.inheritedNames = Object.keys(exported);
      return this.startShell(code, { ...options, env: { ...exported, ...options.env } }, more);
    };
  }
  const { scriptRunner, traps } = run;
  run.scriptRunner = undefined;
  if (!scriptRunner || SHARES_SHELL.test(scriptRunner))
    return capturing(!scriptRunner, () => executeScript.call(this, script));

  const { state } = this.ctx;
  state.sourceStack = [state.env.get("0") ?? "bash"];
  for (const [name, definition] of run.exportedFunctions) state.functions.set(name, definition);
  run.traps = new Map();
  try {
    const result = await executeScript.call(this, script).catch(async (/** @type {any} */ thrown) => {
      await runTrap(this, "EXIT", thrown);
      throw thrown;
    });
    await runTrap(this, "EXIT", result);
    return result;
  } finally {
    run.traps = traps;
  }
};

/**
 * No signal ever comes, so only EXIT and ERR have an effect.
 * @param {string[]} words
 * @returns {Result}
 */
function trap(words) {
  const [handler, ...conditions] = words[0] === "--" ? words.slice(1) : words;
  if (handler === undefined || handler === "-p") {
    const lines = [...run.traps].map(
      ([condition, code]) => `trap -- '${code.replaceAll("'", "'\\''")}' ${condition}\n`,
    );
    return { stdout: lines.join(""), stderr: "", exitCode: 0 };
  }
  const unsupported = conditions.find((condition) => /^(?:DEBUG|RETURN)$/i.test(condition));
  if (unsupported) return { stdout: "", stderr: `bash: trap: ${unsupported} is not supported\n`, exitCode: 1 };
  for (const condition of conditions.length > 0 ? conditions : [handler]) {
    const name = condition === "0" ? "EXIT" : condition.toUpperCase();
    if (handler === "-" || conditions.length === 0) run.traps.delete(name);
    else run.traps.set(name, handler);
  }
  return { stdout: "", stderr: "", exitCode: 0 };
}

/** @type {(state: any, names: string[]) => Result} */
function exportFunctions({ functions }, names) {
  const missing = names.find((name) => !functions.has(name));
  if (missing) return { stdout: "", stderr: `bash: export: ${missing}: not a function\n`, exitCode: 1 };
  for (const name of names) run.exportedFunctions.set(name, functions.get(name));
  return { stdout: "", stderr: "", exitCode: 0 };
}

/** @type {(name: string, commands: Iterable<string>) => string} */
function missingCommandHint(name, commands) {
  if (/^python[\d.]*$/.test(name))
    return 'Send Python as a job with `language: "python"`. In a session it has the same files.';
  if (/^(?:node|deno|bun|tsx)$/.test(name))
    return "Send JavaScript as a job of its own. In a session it has the same files.";
  return `Nothing can be installed. The commands are ${[...commands].sort().join(", ")}.`;
}

/** @type {(result: Result) => Result} with what the command wrote by name, as `tee /dev/stderr` does */
function withStreams(result) {
  if (run.streams.size === 0) return result;
  const [stdout, stderr] = ["/dev/stdout", "/dev/stderr"].map((path) => run.streams.get(path)?.toString() ?? "");
  for (const name of ["stdin", "stdout", "stderr"]) run.streams.delete(`/dev/${name}`);
  const text = asText(result);
  return { ...text, stdout: stdout + text.stdout, stderr: stderr + text.stderr };
}

/** @type {(this: any, name: string, words: string[], ...rest: unknown[]) => Promise<Result>} */
prototype.runCommand = async function (name, words, ...rest) {
  const { state } = this.ctx;
  if (name === "trap") return trap(words);
  if (name === "export" && words[0] === "-f") return exportFunctions(state, words.slice(1));
  const { sourceStack = [] } = state;
  if (name === "source" || name === ".") state.sourceStack = [words[0], ...sourceStack];
  run.scriptRunner = RUNS_SCRIPT.test(name) ? name : undefined;
  if (words.includes("/dev/stdin"))
    run.streams.set("/dev/stdin", Buffer.from(`${rest[1] || this.ctx.state.groupStdin || ""}`, "latin1"));
  const result = withStreams(
    await runCommand.call(this, name, words, ...rest).finally(() => {
      run.scriptRunner = undefined;
      state.sourceStack = sourceStack;
    }),
  );
  if (/^(?:read|mapfile|readarray)$/.test(name)) decodeVariables(this.ctx.state, [...words, "REPLY", "MAPFILE"]);
  if (result.exitCode !== 127 || !result.stderr.startsWith(`bash: ${name}: command not`)) return result;
  return {
    ...result,
    stderr: `bash: ${name}: command not found\nhint: ${missingCommandHint(name, this.ctx.commands.keys())}\n`,
  };
};
