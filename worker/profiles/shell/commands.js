// Small commands that scripts expect and just-bash lacks.

import fs from "node:fs";
import { relative, resolve } from "node:path";
import { defineCommand } from "just-bash";
import { readOptions, UsageError } from "./options.js";

/** @typedef {import("just-bash").ResolvedCommandContext} Context */

/**
 * @param {string} name
 * @param {string} known its options, as readOptions takes them
 * @param {(options: import("./options.js").Options, context: Context) => Promise<string | Partial<import("just-bash").ExecResult>>} action
 */
const command = (name, known, action) =>
  defineCommand(name, async (words, context) => {
    try {
      const result = await action(readOptions(words, known), context);
      return { stdout: "", stderr: "", exitCode: 0, ...(typeof result === "string" ? { stdout: result } : result) };
    } catch (/** @type {any} */ error) {
      return { stdout: "", stderr: `${name}: ${error.message}\n`, exitCode: error instanceof UsageError ? 2 : 1 };
    }
  });

/** @type {(name: string, rewrite: (words: string[]) => string[]) => import("just-bash").Command} just-bash's own command, given other words */
const rewriting = (name, rewrite) =>
  defineCommand(name, (words, context) =>
    /** @type {NonNullable<Context["origCommand"]>} */ (context.origCommand)(rewrite(words)),
  );

/** @type {(context: Context, path?: string) => Promise<Buffer>} */
const contentOf = async (context, path = "-") =>
  path === "-"
    ? Buffer.from(String(context.stdin), "latin1")
    : Buffer.from(await context.fs.readFileBuffer(resolve(context.cwd, path)));

export const commands = [
  // With no file, it reads standard input.
  rewriting("paste", (words) =>
    words.some((word, at) => !/^-./.test(word) && !/^-s?d$/.test(words[at - 1] ?? "")) ? words : [...words, "-"],
  ),
  // An option's value may be attached, as in -I{} and -n1.
  rewriting("xargs", (words) => {
    const end = words.findIndex((word, at) => !word.startsWith("-") && !/^-[IdnP]$/.test(words[at - 1] ?? ""));
    return words.flatMap((word, at) => ((end < 0 || at < end) && /^(-[IdnP])(.+)/s.exec(word)?.slice(1)) || word);
  }),
  command("cmp", "s,silent", async ({ flags, operands }, context) => {
    const [first, second] = [await contentOf(context, operands[0]), await contentOf(context, operands[1])];
    if (first.equals(second)) return "";
    if (flags.silent) return { exitCode: 1 };
    const at = first.findIndex((byte, index) => byte !== second[index]);
    if (at < 0 || at === second.length) return { stderr: `cmp: EOF on ${operands[at < 0 ? 0 : 1]}\n`, exitCode: 1 };
    const line = first.subarray(0, at).toString("latin1").split("\n").length;
    return { stdout: `${operands.join(" ")} differ: byte ${at + 1}, line ${line}\n`, exitCode: 1 };
  }),
  command("nproc", "", async () => "1\n"),
  command("realpath", "m,canonicalize-missing relative-to=", async ({ values, operands }, { cwd }) => {
    const base = values["relative-to"] && resolve(cwd, values["relative-to"]);
    return operands
      .map((path) => `${base ? relative(base, resolve(cwd, path)) || "." : resolve(cwd, path)}\n`)
      .join("");
  }),
  command("shuf", "n,head-count= e,echo i,input-range=", async ({ flags, values, operands }, context) => {
    const [low, high] = values["input-range"]?.split("-").map(Number) ?? [];
    const read = async () =>
      (await contentOf(context, operands[0]))
        .toString()
        .split(/(?<=\n)/)
        .filter(Boolean)
        .map((line) => line.replace(/\n$/, ""));
    const lines =
      low !== undefined
        ? Array.from({ length: high - low + 1 }, (_, n) => `${low + n}`)
        : flags.echo
          ? operands
          : await read();
    const shuffled = lines.map((line) => ({ line, place: Math.random() })).sort((a, b) => a.place - b.place);
    return shuffled
      .slice(0, Number(values["head-count"] ?? Infinity))
      .map(({ line }) => `${line}\n`)
      .join("");
  }),
  command("truncate", "s,size=", async ({ values, operands }, { cwd }) => {
    const [, count, unit] = /^(\d+)([KMG]?)$/.exec(values.size ?? "") ?? [];
    if (!count) throw new UsageError("give a size, as in -s 10K");
    for (const path of operands.map((operand) => resolve(cwd, operand))) {
      fs.appendFileSync(path, "");
      fs.truncateSync(path, Number(count) * 1024 ** (unit ? "KMG".indexOf(unit) + 1 : 0));
    }
    return "";
  }),
  // Pipes do not stream, so it must end.
  command("yes", "", async ({ operands }) => `${operands.join(" ") || "y"}\n`.repeat(100_000)),
  command(
    "uname",
    "s m",
    async ({ flags }) => `${[...(flags.s || !flags.m ? ["Linux"] : []), ...(flags.m ? ["x86_64"] : [])].join(" ")}\n`,
  ),
];
