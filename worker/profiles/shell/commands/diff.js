// diff and patch.

import { basename, dirname, join, resolve } from "node:path";
import { applyPatches, editsBetween, hunks, isBinary, linesOf, markedLines } from "../line_diff.js";
import { UsageError } from "../options.js";
import { textOf } from "../text.js";
import { command, contentOf, joinLines, statOf } from "./define.js";

/** @import { Edit } from "../line_diff.js" */

/** @type {(start: number, end: number) => string} */
const span = (start, end) => (end - start > 1 ? `${start + 1},${end}` : `${end}`);

/** @type {(before: string[], after: string[], edit: Edit) => string} */
function normalFormat(before, after, { oldStart, oldEnd, newStart, newEnd }) {
  const kind = oldStart === oldEnd ? "a" : newStart === newEnd ? "d" : "c";
  const sides = [markedLines("< ", before.slice(oldStart, oldEnd)), markedLines("> ", after.slice(newStart, newEnd))];
  return `${span(oldStart, oldEnd)}${kind}${span(newStart, newEnd)}\n${sides.join(kind === "c" ? "---\n" : "")}`;
}

/** @type {(line: string, flags: Record<string, boolean | undefined>) => string} what is compared in its place */
function essenceOf(line, flags) {
  let text = flags["strip-trailing-cr"] ? line.replace("\r\n", "\n") : line;
  if (flags["ignore-space-change"]) text = text.replace(/[ \t-\r]+/g, " ").replace(/ $/, "");
  if (flags["ignore-all-space"]) text = text.replace(/[ \t-\r]/g, "");
  return flags["ignore-case"] ? text.toLowerCase() : text;
}

export const diff = command(
  "diff",
  `u U,unified= q,brief s,report-identical-files r,recursive N,new-file x,exclude= label= a,text i,ignore-case
   w,ignore-all-space b,ignore-space-change strip-trailing-cr color?`,
  async ({ flags, values, lists, operands }, context) => {
    if (operands.length !== 2) throw new UsageError("give two files or folders");
    const excluded = (lists.exclude ?? []).map(
      (glob) => new RegExp(`^${glob.split("*").map(RegExp.escape).join(".*")}$`),
    );
    const switches = Object.keys(flags).flatMap((name) => ({ recursive: "r", u: "u", "new-file": "N" })[name] ?? []);
    let [stdout, exitCode] = ["", 0];
    const report = (/** @type {string} */ text) => void ([stdout, exitCode] = [stdout + text, 1]);

    /** @type {(paths: string[], title: string) => Promise<void>} */
    async function compareFiles(paths, title) {
      const contents = [];
      for (const path of paths)
        contents.push(
          flags["new-file"] && path !== "-" && !(await statOf(context, path))
            ? Buffer.alloc(0)
            : await contentOf(context, path),
        );
      const [before, after] = contents.map(linesOf);
      const edits = editsBetween(
        before.map((line) => essenceOf(line, flags)),
        after.map((line) => essenceOf(line, flags)),
      );
      if (edits.length === 0)
        return void (stdout += flags["report-identical-files"] ? `Files ${paths.join(" and ")} are identical\n` : "");
      if (flags.brief || (!flags.text && contents.some(isBinary)))
        return report(`${flags.brief ? "Files" : "Binary files"} ${paths.join(" and ")} differ\n`);
      const isUnified = flags.u || flags.unified;
      const body = isUnified
        ? hunks(before, after, edits, Number(values.unified ?? 3))
        : edits.map((edit) => normalFormat(before, after, edit)).join("");
      const [from, to] = paths.map((path, at) => lists.label?.[at] ?? path);
      report(title + (isUnified ? `--- ${from}\n+++ ${to}\n` : "") + textOf(Buffer.from(body, "latin1")));
    }

    /** @param {string[]} folders */
    async function compareFolders(folders) {
      const listings = await Promise.all(
        folders.map(async (folder) =>
          (await statOf(context, folder)) ? context.fs.readdir(resolve(context.cwd, folder)) : [],
        ),
      );
      for (const name of [...new Set(listings.flat())]
        .sort()
        .filter((each) => !excluded.some((glob) => glob.test(each)))) {
        const paths = folders.map((folder) => `${folder.replace(/\/$/, "")}/${name}`);
        const found = (await Promise.all(paths.map((path) => statOf(context, path)))).filter(
          (stats) => stats !== undefined,
        );
        if (found.length === 1 && !flags["new-file"])
          report(`Only in ${folders[listings[0].some((each) => each === name) ? 0 : 1]}: ${name}\n`);
        else if (found.every(({ isFile }) => isFile))
          await compareFiles(paths, `diff ${switches.length > 0 ? `-${switches.join("")} ` : ""}${paths.join(" ")}\n`);
        else if (found.some(({ isFile }) => isFile))
          report(`One of ${paths.join(" and ")} is a directory, and the other a file\n`);
        else if (flags.recursive) await compareFolders(paths);
        else stdout += `Common subdirectories: ${paths.join(" and ")}\n`;
      }
    }

    const areFolders = await Promise.all(operands.map(async (path) => (await statOf(context, path))?.isDirectory));
    if (areFolders.every(Boolean)) await compareFolders(operands);
    else
      await compareFiles(
        operands.map((path, at) => (areFolders[at] ? join(path, basename(operands[1 - at])) : path)),
        "",
      );
    return { stdout, exitCode };
  },
  { troubleStatus: 2, rewrite: (words) => words.map((word) => (word === "--unified" ? "-u" : word)) },
);

// Unlike GNU's, it changes no file unless every hunk applies.
export const patch = command(
  "patch",
  "p,strip= i,input= R,reverse s,quiet,silent u,unified dry-run",
  async ({ flags, values, operands: [named, input = values.input] }, context) => {
    /** @param {string} name */
    const pathOf = (name) =>
      named ?? (flags.strip ? name.split("/").slice(Number(values.strip)).join("/") : basename(name));
    const changes = await applyPatches(await contentOf(context, input), {
      isReversed: flags.reverse,
      pathOf,
      read: async (path) => ((await statOf(context, path)) ? contentOf(context, path) : undefined),
    });
    for (const [path, { content }] of flags["dry-run"] ? [] : changes) {
      const file = resolve(context.cwd, path);
      await context.fs.mkdir(dirname(file), { recursive: true });
      await (content ? context.fs.writeFile(file, content) : context.fs.rm(file));
    }
    return flags.quiet
      ? ""
      : joinLines([...changes.keys()].map((path) => `${flags["dry-run"] ? "checking" : "patching"} file ${path}`));
  },
);
