// The shell, as a language of the worker.

import { Bash, getCommandNames, parse } from "just-bash";
import { commands } from "./commands/index.js";
import { Files } from "./files.js";
import { gitCommand } from "./git/index.js";
import { beginRun, Run } from "./interpreter.js";
import { fetchForCurl } from "./network.js";
import { readable } from "./text.js";
import { toolsCommand } from "./tools.js";
import { warmUp } from "./warm_up.js";

// A job's own limits stand in for these.
const UNLIMITED = `
  ArrayElements AwkIterations BraceExpansionResults CommandCount CsvCells CsvRows ExecutionTimeMs GlobOperations
  InputBytes JqIterations LoopIterations QueryElements SedIterations TraversalEntries TraversalWork WorkUnits`;
const executionLimits = {
  ...Object.fromEntries(
    UNLIMITED.trim()
      .split(/\s+/)
      .map((name) => [`max${name}`, 2 ** 31 - 1]),
  ),
  maxCallDepth: 1000,
};

/** @type {LanguageRuntime} */
let runtime;
/** @type {any} a Bash, whose `state` lasts for a session */
let bash;
/** @type {Files} */
let files;
/** @type {Record<string, string>} what the last job was given */
let lastEnv = {};
/** @type {string[]} */
let toolNames = [];

/** @param {import("just-bash").IFileSystem} fs */
function makeShell(fs) {
  return new Bash({
    fs,
    cwd: "/",
    env: { LANG: "C.UTF-8", USER: "user", SHELL: "/bin/bash" },
    executionLimits,
    fetch: fetchForCurl,
    commands: /** @type {any} */ (getCommandNames().filter((name) => name !== "sqlite3")),
    customCommands: [gitCommand, toolsCommand(() => ({ runtime, names: toolNames })), ...commands],
    // It guards a host that shares its realm with the shell. Here the whole process is confined.
    defenseInDepth: false,
  });
}

/**
 * @param {string} code
 * @returns {LanguageFailure | undefined}
 */
function findSyntaxError(code) {
  try {
    const tree = parse(code);
    // bash would only warn, but the script has most likely been cut off.
    if (!code.includes("<<") || !JSON.stringify(tree).includes('"terminated":false')) return undefined;
    throw new Error("unexpected end of file: a here-document is not closed");
  } catch (/** @type {any} */ error) {
    const lines = code.trimEnd().split("\n");
    const line = Math.min(error.line ?? lines.length, lines.length);
    const cause = error.message.replace(/^(?:Parse error at |line )[\d:]+ /, "");
    const message = error.token?.type === "EOF" ? `unexpected end of file: ${cause}` : cause;
    return { fault: "syntax", name: "SyntaxError", message, line, sourceLine: lines[line - 1] };
  }
}

/**
 * Text and bytes are as they came, and anything else is JSON.
 * @param {string} json
 */
function inputOf(json) {
  const data = /^(?:"|\{\s*"\$bytes")/.test(json) ? runtime.decode(json) : undefined;
  return Buffer.from(typeof data === "string" || data instanceof Uint8Array ? /** @type {string} */ (data) : json);
}

/** @param {Record<string, string>} env */
function setVariables(env) {
  const { state } = bash;
  for (const [name, value] of Object.entries(lastEnv)) if (state.env.get(name) === value) state.env.delete(name);
  for (const [name, value] of Object.entries(env)) {
    state.env.set(name, value);
    state.exportedVars.add(name);
  }
  lastEnv = env;
}

/**
 * The longest start of `text` whose JSON has at most that many bytes between its quotes.
 * @param {string} text
 * @param {number} bytes
 */
function fit(text, bytes) {
  const sizeOf = (/** @type {number} */ length) => Buffer.byteLength(JSON.stringify(text.slice(0, length))) - 2;
  let [fits, tooLong] = [0, Math.min(text.length, bytes) + 1];
  while (tooLong - fits > 1) {
    const middle = (fits + tooLong) >>> 1;
    if (sizeOf(middle) <= bytes) fits = middle;
    else tooLong = middle;
  }
  return text.slice(0, fits).replace(/[\ud800-\udbff]$/, "");
}

/** @param {import("just-bash").ExecResult} result */
function toJson({ stdout, stderr, exitCode }) {
  const limit = runtime.limit("resultBytes");
  const whole = stdout.length + stderr.length <= limit && JSON.stringify({ stdout, stderr, exitCode });
  if (whole && Buffer.byteLength(whole) <= limit) return whole;
  const cut = { stdout: "", stderr: "", exitCode, truncated: true };
  const room = () => Math.max(limit - Buffer.byteLength(JSON.stringify(cut)), 0);
  // An error is worth more than the last of a long output.
  cut.stderr = fit(stderr, Math.max(room() >> 1, room() - Buffer.byteLength(JSON.stringify(stdout.slice(0, limit)))));
  cut.stdout = fit(stdout, room());
  return JSON.stringify(cut);
}

/** @type {Language["run"]} */
async function run({ code: sent, dataJson, env, timeZone, tools, inSession }) {
  // No script means its carriage returns, and bash would take them for part of a word.
  const code = sent.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  const syntaxError = findSyntaxError(code);
  if (syntaxError) return syntaxError;
  let stdin;
  try {
    stdin = inputOf(dataJson).toString("latin1");
  } catch (/** @type {any} */ error) {
    return { fault: "invalidData", message: error.message };
  }

  setVariables(timeZone ? { TZ: timeZone, ...env } : env);
  toolNames = tools;
  files.memory.clear();
  // For $SECONDS.
  bash.state.startTime = Date.now();
  const current = beginRun(new Run(runtime.write, files.memory));
  const result = await bash.exec(code, { stdin, stdinKind: "bytes", rawScript: true });
  if (runtime.wasRefusedMemory() && result.exitCode !== 0) return { fault: "memory" };
  if (inSession && current.state) {
    // Not its options: `set -e` in one script is not meant for the next.
    for (const key of ["arrays", "associativeArrays", "cwd", "env", "exportedVars", "functions", "previousDir"])
      bash.state[key] = current.state[key];
  }
  return { json: toJson({ ...result, stdout: readable(result.stdout), stderr: readable(result.stderr) }) };
}

/** @type {Language} */
export const shell = {
  name: "shell",
  fenceLabels: ["bash", "sh", "shell", "zsh"],
  async start(given) {
    runtime = given;
    files = new Files((name) => bash.commands.has(name));
    await warmUp(makeShell);
    bash = makeShell(files);
    const nothing = {
      name: "warm-up",
      dataJson: "",
      globalsJson: "",
      env: {},
      tools: [],
      inSession: false,
      isWarmUp: true,
    };
    for (let round = 0; round < 300; round++) await run({ ...nothing, code: `echo "round ${round}" | cat` });
  },
  describe: () => ({ globals: [], libraries: [...bash.commands.keys()].sort() }),
  run,
};
