// ls and stat. just-bash's ls shows the same mode for every file.

import { resolve } from "node:path";
import { UsageError } from "../options.js";
import { command, joinLines, statOf } from "./define.js";

/**
 * @import { FsStat } from "just-bash"
 * @typedef {{ name: string, stats: FsStat }} Entry
 */

const HALF_A_YEAR_MS = 182 * 86_400_000;

/** @param {FsStat} stats */
const permissionsOf = ({ isDirectory, mode }) =>
  (isDirectory ? "d" : "-") + "rwxrwxrwx".replace(/./g, (letter, at) => (mode & (0o400 >> at) ? letter : "-"));

/** @param {number} bytes as -h prints them */
function humanSize(bytes) {
  const power = Math.floor(Math.log2(bytes) / 10);
  if (power < 1) return `${bytes}`;
  const size = bytes / 1024 ** power;
  return (size <= 9.9 ? (Math.ceil(size * 10) / 10).toFixed(1) : Math.ceil(size)) + " KMGT"[power];
}

/** @param {Date} date */
function listedTime(date) {
  const [, month, day, year, time] = date.toString().split(" ");
  const isRecent = Math.abs(Date.now() - date.getTime()) < HALF_A_YEAR_MS;
  return `${month} ${day.replace(/^0/, " ")} ${isRecent ? time.slice(0, 5) : ` ${year}`}`;
}

/** @param {Date} date */
function fullTime(date) {
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString();
  return `${local.slice(0, -1).replace("T", " ")}000000 ${/[+-]\d{4}/.exec(date.toString())}`;
}

/** @type {(entries: Entry[], flags: Record<string, boolean | undefined>) => Entry[]} */
function inOrder(entries, flags) {
  const rankOf = (/** @type {Entry} */ { stats }) => (flags.S ? stats.size : flags.t ? stats.mtime.getTime() : 0);
  entries.sort((a, b) => rankOf(b) - rankOf(a) || (a.name < b.name ? -1 : 1));
  return flags.reverse ? entries.reverse() : entries;
}

/** @type {(entries: Entry[], flags: Record<string, boolean | undefined>) => string} */
function formatEntries(entries, flags) {
  const sizes = entries.map(({ stats }) => (flags["human-readable"] ? humanSize(stats.size) : `${stats.size}`));
  const width = sizes.reduce((most, size) => Math.max(most, size.length), 0);
  const lines = entries.map(({ name, stats }, at) => {
    const mark = stats.isDirectory
      ? flags.classify || flags.p
        ? "/"
        : ""
      : flags.classify && stats.mode & 0o111
        ? "*"
        : "";
    return flags.l
      ? `${permissionsOf(stats)} 1 user user ${sizes[at].padStart(width)} ${listedTime(stats.mtime)} ${name}${mark}`
      : name + mark;
  });
  return joinLines(lines);
}

export const ls = command(
  "ls",
  // There is no terminal to colour for.
  "1 a,all A,almost-all d,directory F,classify h,human-readable l p r,reverse R,recursive S t color?",
  async ({ flags, operands }, context) => {
    /** @type {(paths: string[], folder?: string) => Promise<Entry[]>} */
    async function look(names, folder = ".") {
      const entries = [];
      for (const name of names) {
        const stats = await statOf(context, resolve(context.cwd, folder, name));
        if (stats) entries.push({ name, stats });
        else context.complain(`cannot access '${name}': No such file or directory`);
      }
      return inOrder(entries, flags);
    }
    const named = await look(operands.length > 0 ? operands : ["."]);
    const isListed = (/** @type {Entry} */ { stats }) => stats.isDirectory && !flags.directory;
    const files = named.filter((entry) => !isListed(entry));
    const blocks = files.length > 0 ? [formatEntries(files, flags)] : [];
    /** @param {string} folder */
    async function list(folder) {
      const names = (await context.fs.readdir(resolve(context.cwd, folder))).filter(
        (name) => flags.all || flags["almost-all"] || name[0] !== ".",
      );
      const entries = await look(flags.all ? [".", "..", ...names] : names, folder);
      const used = entries.reduce((sum, { stats }) => sum + Math.ceil(stats.size / 4096) * 4096, 0);
      const total = flags.l ? `total ${flags["human-readable"] ? humanSize(used) : used / 1024}\n` : "";
      blocks.push(
        (operands.length > 1 || flags.recursive ? `${folder}:\n` : "") + total + formatEntries(entries, flags),
      );
      for (const { name, stats } of flags.recursive ? entries : [])
        if (stats.isDirectory && !/^\.\.?$/.test(name)) await list(`${folder.replace(/\/$/, "")}/${name}`);
    }
    for (const { name } of named.filter(isListed)) await list(name);
    return blocks.join("\n");
  },
  { troubleStatus: 2 },
);

/** @type {Record<string, ((entry: Entry) => string | number) | undefined>} */
const FACTS = {
  "%": () => "%",
  a: ({ stats }) => (stats.mode & 0o7777).toString(8),
  A: ({ stats }) => permissionsOf(stats),
  F: ({ stats }) => (stats.isDirectory ? "directory" : `regular ${stats.size === 0 ? "empty " : ""}file`),
  G: () => "user",
  n: ({ name }) => name,
  N: ({ name }) => `'${name}'`,
  s: ({ stats }) => stats.size,
  U: () => "user",
  y: ({ stats }) => fullTime(stats.mtime),
  Y: ({ stats }) => Math.floor(stats.mtime.getTime() / 1000),
};
const ALL_FACTS = "  File: %n\n  Size: %s\t%F\nAccess: (0%a/%A)\nModify: %y";

export const stat = command("stat", "c,format= printf= L,dereference", async ({ values, operands }, context) => {
  if (operands.length === 0) throw new UsageError("missing operand");
  const format = values.printf?.replaceAll("\\n", "\n").replaceAll("\\t", "\t") ?? `${values.format ?? ALL_FACTS}\n`;
  let text = "";
  for (const name of operands) {
    const stats = await statOf(context, name);
    if (!stats) {
      context.complain(`cannot statx '${name}': No such file or directory`);
      continue;
    }
    text += format.replace(/%(-?)(\d*)(.)/g, (whole, isLeft, width, /** @type {string} */ letter) => {
      const fact = FACTS[letter];
      if (!fact) throw new UsageError(`${whole} is not supported. There are %${Object.keys(FACTS).join(", %")}`);
      return `${fact({ name, stats })}`[isLeft ? "padEnd" : "padStart"](Number(width));
    });
  }
  return text;
});
