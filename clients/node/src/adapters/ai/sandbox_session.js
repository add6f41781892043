"use strict";

/** @import { Sandbox, Session, SessionOptions, ShellResult } from "../../index.js" */
/** @typedef {{ command: string, workingDirectory?: string, env?: Record<string, string>, abortSignal?: AbortSignal }} Command */

const { SandboxError, describeError } = require("../../failures.js");
const { onAbort } = require("../../signals.js");
const { sessionFiles } = require("./session_files.js");

/** @type {Record<string, number | undefined>} as `timeout` and a killed process would give */
const EXIT_CODES = { TIMEOUT: 124, MEMORY: 137, ABORTED: 137, SYNTAX: 2, RUNTIME: 1, OUTPUT_TOO_LARGE: 1 };
const TRUNCATED = "\nsandboxd: the output passed limits.maxResultBytes, and was cut.\n";

/** @param {string} text */
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/**
 * @param {Session} session
 * @param {Command} command
 * @param {AbortSignal | undefined} signal which kills it
 * @returns {Promise<ShellResult>}
 */
async function runCommand(session, { command, workingDirectory = "/", env, abortSignal }, signal) {
  // In a subshell, since a session would keep the directory and the variables for the next command.
  const code = `(cd ${quoted(`/${workingDirectory}`)} && eval ${quoted(command)})`;
  const outcome = await session.execute(code, "", { env, signal });
  abortSignal?.throwIfAborted();
  if (outcome.ok) {
    const { stdout, stderr, exitCode, truncated } = /** @type {ShellResult} */ (outcome.value);
    return { stdout, stderr: truncated ? stderr + TRUNCATED : stderr, exitCode };
  }
  const exitCode = EXIT_CODES[outcome.error.code];
  if (exitCode === undefined) throw new SandboxError(outcome);
  const textOf = (/** @type {boolean} */ isStdout) =>
    outcome.logs.flatMap(({ level, message }) => ((level === "log") === isStdout ? `${message}\n` : [])).join("");
  const { message, hint } = outcome.error;
  return { stdout: textOf(true), stderr: `${textOf(false)}sandboxd: ${describeError({ message, hint })}\n`, exitCode };
}

/**
 * @param {Session} session
 * @param {Command & { maxOutputLength?: number }} command
 */
async function run(session, { maxOutputLength, ...command }) {
  const result = await runCommand(session, command, command.abortSignal);
  if (maxOutputLength === undefined) return result;
  const { stdout, stderr, exitCode } = result;
  const lengths = { stdoutLength: stdout.length, stderrLength: stderr.length };
  return { exitCode, stdout: stdout.slice(0, maxOutputLength), stderr: stderr.slice(0, maxOutputLength), ...lengths };
}

/**
 * @param {Session} session
 * @param {Command & { stdin?: boolean }} command
 */
async function spawn(session, { stdin, ...command }) {
  if (stdin) throw new Error("sandboxd's shell cannot keep standard input open. Write a file, and redirect from it.");
  const killer = new AbortController();
  const stopWatching = onAbort(command.abortSignal ? [command.abortSignal] : [], () => killer.abort());
  const ended = runCommand(session, command, killer.signal).finally(stopWatching);
  // A failure belongs to `wait`, and only ends the streams.
  const output = ended.catch(() => undefined);
  const streamOf = (/** @type {"stdout" | "stderr"} */ name) =>
    new ReadableStream({
      async pull(controller) {
        const text = (await output)?.[name];
        if (text) controller.enqueue(Buffer.from(text));
        controller.close();
      },
    });
  return {
    stdout: streamOf("stdout"),
    stderr: streamOf("stderr"),
    wait: async () => ({ exitCode: (await ended).exitCode }),
    async kill() {
      killer.abort();
      await output;
    },
  };
}

/**
 * @param {Sandbox} sandbox
 * @param {Omit<SessionOptions, "language">} [options]
 */
async function sandboxSession(sandbox, options = {}) {
  const { env, limits, locale, network, profile, signal, timeZone } = options;
  const language = "shell";
  const { libraries } = await sandbox.describe({ env, language, limits, locale, network, profile, signal, timeZone });
  const session = await sandbox.session({ ...options, language });
  const close = () => session.close();
  return {
    description:
      "A bash interpreter whose commands are all built in: no other program can be run or installed. Each command " +
      `line starts in /, where files last, and runs to its end before the next. Commands: ${libraries.join(" ")}`,
    ...sessionFiles(session.file),
    run: run.bind(undefined, session),
    spawn: spawn.bind(undefined, session),
    session,
    close,
    [Symbol.asyncDispose]: close,
  };
}

exports.sandboxSession = sandboxSession;
