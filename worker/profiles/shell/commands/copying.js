// Commands that make and move files.

import fs from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { UsageError } from "../options.js";
import { command, joinLines, reasonFor, runOriginal, runProgram, sizeIn, statOf } from "./define.js";

/**
 * @import { Options } from "../options.js"
 * @import { Context } from "./define.js"
 */

const TARGET_OPTIONS = "f,force n,no-clobber t,target-directory= T,no-target-directory u,update v,verbose";

/**
 * Reads SOURCE... TARGET as cp, mv and install do, and calls `action` for each source that exists.
 * @type {(options: Options, context: Context, action: (from: string, to: string) => Promise<void>) => Promise<void>}
 */
async function forEachSource({ flags, values, operands }, context, action) {
  const sources = [...operands];
  const target = values["target-directory"] ?? sources.pop();
  if (target === undefined || sources.length === 0) throw new UsageError("give a source and a destination");
  const isFolder = !flags["no-target-directory"] && (await statOf(context, target))?.isDirectory;
  if (!isFolder && (sources.length > 1 || flags["target-directory"]))
    throw new Error(`target '${target}' is not a directory`);
  for (const from of sources) {
    const to = isFolder ? join(target, basename(from)) : target;
    const [source, destination] = [resolve(context.cwd, from), resolve(context.cwd, to)];
    const stats = await statOf(context, from);
    if (!stats) context.complain(`cannot stat '${from}': No such file or directory`);
    else if (source === destination) context.complain(`'${from}' and '${to}' are the same file`);
    else if (destination.startsWith(join(source, "/"))) context.complain(`cannot put '${from}' into itself, '${to}'`);
    else if (!isFolder && target.endsWith("/") && !stats.isDirectory) context.complain(`'${to}': Not a directory`);
    else await action(from, to).catch((error) => context.complain(`cannot create '${to}': ${reasonFor(error)}`));
  }
}

/** @type {(options: Options, context: Context, from: string, to: string) => Promise<boolean>} by -n or -u */
async function isSpared({ flags }, context, from, to) {
  const old = (flags["no-clobber"] || flags.update) && (await statOf(context, to));
  return Boolean(
    old &&
    (flags["no-clobber"] || old.mtime.getTime() >= (await context.fs.stat(resolve(context.cwd, from))).mtime.getTime()),
  );
}

/** @type {(context: Context, path: string, milliseconds: number) => Promise<void>} */
const setTime = (context, path, milliseconds) =>
  context.fs.utimes(resolve(context.cwd, path), new Date(milliseconds), new Date(milliseconds));

const cp = command(
  "cp",
  `${TARGET_OPTIONS} a,archive p,preserve? r,R,recursive L,dereference`,
  async (options, context) => {
    const { flags } = options;
    /** @type {string[]} */
    const report = [];
    /** @type {(from: string, to: string) => Promise<void>} */
    async function copy(from, to) {
      const [source, destination] = [resolve(context.cwd, from), resolve(context.cwd, to)];
      const { isDirectory, mode, mtime } = await context.fs.stat(source);
      if (isDirectory && !flags.recursive && !flags.archive)
        return context.complain(`-r not specified; omitting directory '${from}'`);
      if (!isDirectory && (await isSpared(options, context, from, to))) return;
      const isNew = !(await statOf(context, to));
      if (isNew || !isDirectory) report.push(`'${from}' -> '${to}'`);
      if (isDirectory) {
        if (isNew) await context.fs.mkdir(destination);
        for (const name of await context.fs.readdir(source)) await copy(`${from}/${name}`, join(to, name));
      } else {
        if (!(await statOf(context, dirname(destination)))) throw new Error("No such file or directory");
        await context.fs.cp(source, destination);
      }
      if (!flags.preserve && !flags.archive) return;
      await context.fs.chmod(destination, mode);
      await setTime(context, to, mtime.getTime());
    }
    await forEachSource(options, context, copy);
    return flags.verbose ? joinLines(report) : "";
  },
  {
    // -p takes no value, so that -pr is two options.
    rewrite: (words) =>
      words.flatMap((word) => (/^-[a-zA-Z]*p[a-zA-Z]+$/.test(word) ? ["-p", word.replace("p", "")] : word)),
  },
);

const mv = command("mv", TARGET_OPTIONS, async (options, context) => {
  let report = "";
  await forEachSource(options, context, async (from, to) => {
    if (await isSpared(options, context, from, to)) return;
    await context.fs.mv(resolve(context.cwd, from), resolve(context.cwd, to));
    report += `renamed '${from}' -> '${to}'\n`;
  });
  return options.flags.verbose ? report : "";
});

/** @param {string} text */
function modeIn(text) {
  if (!/^[0-7]{3,4}$/.test(text)) throw new UsageError(`give the mode in octal, not as '${text}'`);
  return parseInt(text, 8);
}

const mkdir = command("mkdir", "m,mode= p,parents v,verbose", async ({ flags, values, operands }, context) => {
  const mode = values.mode && modeIn(values.mode);
  const result = await runOriginal(context, [
    ...(flags.parents ? ["-p"] : []),
    ...(flags.verbose ? ["-v"] : []),
    "--",
    ...operands,
  ]);
  if (mode && result.exitCode === 0)
    for (const path of operands) await context.fs.chmod(resolve(context.cwd, path), mode);
  return result;
});

const install = command("install", "d,directory D m,mode= t,target-directory=", async (options, context) => {
  const { flags, values, operands } = options;
  const mode = modeIn(values.mode ?? "755");
  const folders = flags.directory
    ? operands
    : flags.D
      ? [values["target-directory"] ?? dirname(operands.at(-1) ?? "")]
      : [];
  for (const folder of folders) {
    await context.fs.mkdir(resolve(context.cwd, folder), { recursive: true });
    if (flags.directory) await context.fs.chmod(resolve(context.cwd, folder), mode);
  }
  if (flags.directory) return "";
  await forEachSource(options, context, async (from, to) => {
    await context.fs.cp(resolve(context.cwd, from), resolve(context.cwd, to));
    await context.fs.chmod(resolve(context.cwd, to), mode);
  });
  return "";
});

// just-bash's takes -r and -t, and ignores them.
const touch = command(
  "touch",
  "a m c,no-create d,date= r,reference= t=",
  async ({ flags, values, operands }, context) => {
    const stamp = values.t?.replace(
      /^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(?:\.(\d\d))?$/,
      (_, ...parts) => `${parts.slice(0, 3).join("-")} ${parts[3]}:${parts[4]}:${parts[5] ?? "00"}`,
    );
    if (stamp !== undefined && stamp === values.t) throw new UsageError("-t takes CCYYMMDDhhmm[.ss]");
    const result = await runOriginal(context, [...(flags["no-create"] ? ["-c"] : []), "--", ...operands]);
    const source = values.reference
      ? ["-r", values.reference]
      : (stamp ?? values.date) && ["-d", stamp ?? values.date ?? ""];
    if (!source || result.exitCode !== 0) return result;
    const time = await runProgram(context, ["date", ...source, "+%s"]);
    if (time.exitCode !== 0) return time;
    for (const path of operands)
      if (await statOf(context, path)) await setTime(context, path, Number(time.stdout) * 1000);
    return "";
  },
);

const realpath = command("realpath", "m,canonicalize-missing relative-to=", async ({ values, operands }, { cwd }) => {
  const base = values["relative-to"] && resolve(cwd, values["relative-to"]);
  return joinLines(operands.map((path) => (base ? relative(base, resolve(cwd, path)) || "." : resolve(cwd, path))));
});

const truncate = command("truncate", "s,size=", async ({ values, operands }, { cwd }) => {
  const size = sizeIn(values.size ?? "");
  for (const path of operands.map((operand) => resolve(cwd, operand))) {
    fs.appendFileSync(path, "");
    fs.truncateSync(path, size);
  }
  return "";
});

export const fileCommands = [cp, install, mkdir, mv, realpath, touch, truncate];
