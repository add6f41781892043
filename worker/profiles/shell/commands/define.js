// What the commands here share.

import { resolve } from "node:path";
import { defineCommand } from "just-bash";
import { listOptions, readOptions, UsageError } from "../options.js";
import { asText, textOf } from "../text.js";

/**
 * @import { Command, ExecResult } from "just-bash"
 * @import { Options } from "../options.js"
 * @typedef {import("just-bash").ResolvedCommandContext & { complain(message: string): void }} Context `complain`
 *   reports a problem after which the command goes on, and ends with status 1.
 * @typedef {(options: Options, context: Context) => Promise<string | Partial<ExecResult>>} Action
 */

/** @type {Record<string, string | undefined>} */
const REASONS = { ENOENT: "No such file or directory", EISDIR: "Is a directory", ENOTDIR: "Not a directory" };

/** @param {any} error */
export const reasonFor = (error) => REASONS[error.code] ?? error.message;

/**
 * @param {string} name
 * @param {string} known its options, as readOptions takes them
 * @param {Action} action
 * @param {{ rewrite?: (words: string[]) => string[], troubleStatus?: number }} [more] `rewrite` is for words that
 *   readOptions would misread
 */
export const command = (name, known, action, { rewrite = (words) => words, troubleStatus = 1 } = {}) =>
  defineCommand(name, async (words, context) => {
    const usage = `${name} takes ${listOptions(known)}\n`;
    if (words[0] === "--help") return { stdout: usage, stderr: "", exitCode: 0 };
    let complaints = "";
    const complain = (/** @type {string} */ message) => void (complaints += `${name}: ${message}\n`);
    try {
      const result = await action(readOptions(rewrite(words), known), { ...context, complain });
      const { stderr = "", exitCode = 0, ...rest } = typeof result === "string" ? { stdout: result } : result;
      return { stdout: "", ...rest, stderr: complaints + stderr, exitCode: complaints ? troubleStatus : exitCode };
    } catch (/** @type {any} */ error) {
      complain(error.message);
      const isMisused = error instanceof UsageError;
      return {
        stdout: "",
        stderr: complaints + (isMisused ? `hint: ${usage}` : ""),
        exitCode: isMisused ? 2 : troubleStatus,
      };
    }
  });

/** @type {(context: import("just-bash").ResolvedCommandContext, words: string[]) => Promise<ExecResult>} just-bash's own command of that name */
export const runOriginal = (context, words) => /** @type {any} */ (context).origCommand(words).then(asText);

/** @type {(context: import("just-bash").ResolvedCommandContext, words: string[], cwd?: string) => Promise<ExecResult>} any command of the shell */
export const runProgram = (context, [name, ...args], cwd = context.cwd) =>
  /** @type {any} */ (context)
    .exec(`'${name.replaceAll("'", "'\\''")}'`, {
      args,
      cwd,
    })
    .then(asText);

/** @type {(name: string, rewrite: (words: string[]) => string[]) => Command} just-bash's own command, given other words */
export const rewriting = (name, rewrite) =>
  defineCommand(name, (words, context) => runOriginal(context, rewrite(words)));

/** @type {(context: import("just-bash").ResolvedCommandContext, path?: string) => Promise<Buffer>} */
export async function contentOf(context, path = "-") {
  if (path === "-") return Buffer.from(String(context.stdin), "latin1");
  try {
    return Buffer.from(await context.fs.readFileBuffer(resolve(context.cwd, path)));
  } catch (error) {
    throw new Error(`${path}: ${reasonFor(error)}`, { cause: error });
  }
}

/** @type {(context: Context, paths: string[]) => Promise<{ path: string, content: Buffer }[]>} standard input if there is no path */
export async function readAll(context, paths) {
  const files = [];
  for (const path of paths.length > 0 ? paths : ["-"]) {
    const content = await contentOf(context, path).catch((error) => context.complain(error.message));
    if (content) files.push({ path, content });
  }
  return files;
}

/** @type {(text: string, end?: string) => string[]} without their ends */
export function splitLines(text, end = "\n") {
  const lines = text.split(end);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** @type {(context: Context, paths: string[], end?: string) => Promise<string[]>} */
export const readLines = async (context, paths, end) =>
  (await readAll(context, paths)).flatMap(({ content }) => splitLines(textOf(content), end));

/** @type {(lines: string[], end?: string) => string} */
export const joinLines = (lines, end = "\n") => (lines.length > 0 ? lines.join(end) + end : "");

/** @type {(context: import("just-bash").ResolvedCommandContext, path: string) => Promise<import("just-bash").FsStat | undefined>} */
export const statOf = (context, path) => context.fs.stat(resolve(context.cwd, path)).catch(() => undefined);

/** @param {string} text such as 10, 4K or 1MB */
export function sizeIn(text) {
  const [, count, unit, decimal] = /^(\d+)(?:([KMG])(?:(B)|iB)?)?$/i.exec(text) ?? [];
  if (!count) throw new UsageError(`invalid number: '${text}'`);
  return Number(count) * (decimal ? 1000 : 1024) ** (unit ? "KMG".indexOf(unit.toUpperCase()) + 1 : 0);
}
