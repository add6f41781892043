// The ways in which git prints changes.

import { editsBetween, hunks, isBinary, linesOf } from "../line_diff.js";
import { UsageError } from "../options.js";
import { plural, short } from "./repository.js";
import { contentOf } from "./snapshots.js";

/**
 * @import { Edit } from "../line_diff.js"
 * @import { Change } from "./changes.js"
 * @import { Repository } from "./repository.js"
 */

export const DIFF_OPTIONS =
  "p,u,patch s,no-patch U,unified= stat shortstat numstat summary name-only name-status diff-filter= no-color color? no-ext-diff no-renames M,find-renames";
const WIDTH = 80;

/** @type {(repository: Repository, change: Change) => Promise<{ sizes?: number[], before: string[], after: string[], edits: Edit[], added: number, removed: number }>} `sizes` is for a binary file */
async function analyse(repository, change) {
  const contents = [await contentOf(repository, change.before), await contentOf(repository, change.after)];
  const sizes = contents.some(isBinary) ? contents.map(({ length }) => length) : undefined;
  const [before, after] = sizes ? [[], []] : contents.map(linesOf);
  const edits = editsBetween(before, after);
  const added = edits.reduce((sum, edit) => sum + edit.newEnd - edit.newStart, 0);
  return { sizes, before, after, edits, added, removed: added + before.length - after.length };
}

const modeOf = (/** @type {Change["before"]} */ entry) => entry?.mode.toString(8);

/** @type {(repository: Repository, change: Change, context: number) => Promise<void>} */
async function printPatch(repository, change, context) {
  const { print } = repository;
  const { before, after, oldPath, path } = change;
  const [oldName, newName] = [repository.quote(`a/${oldPath}`), repository.quote(`b/${path}`)];
  print(`diff --git ${oldName} ${newName}`);
  if (!before) print(`new file mode ${modeOf(after)}`);
  else if (!after) print(`deleted file mode ${modeOf(before)}`);
  else if (before.mode !== after.mode) print(`old mode ${modeOf(before)}\nnew mode ${modeOf(after)}`);
  if (change.kind === "R")
    print(
      `similarity index ${change.similarity}%\nrename from ${repository.quote(oldPath)}\nrename to ${repository.quote(path)}`,
    );
  if (before?.oid === after?.oid) return;
  print(
    `index ${short(before?.oid ?? "0000000")}..${short(after?.oid ?? "0000000")}${before?.mode === after?.mode ? ` ${modeOf(after)}` : ""}`,
  );
  const [from, to] = [before ? oldName : "/dev/null", after ? newName : "/dev/null"];
  const text = await analyse(repository, change);
  if (text.sizes) return print(`Binary files ${from} and ${to} differ`);
  if (text.edits.length === 0) return;
  print(`--- ${from}${from.includes(" ") ? "\t" : ""}\n+++ ${to}${to.includes(" ") ? "\t" : ""}`);
  repository.write(Buffer.from(hunks(text.before, text.after, text.edits, context, true), "latin1"));
}

/** @type {(repository: Repository, change: Change) => string} as in `src/{old => new}/a.txt` */
function nameOf(repository, { oldPath, path }) {
  const quoted = [repository.quote(oldPath), repository.quote(path)];
  if (oldPath === path) return quoted[1];
  if (quoted.some((name) => name.startsWith('"'))) return quoted.join(" => ");
  const [from, to] = [oldPath.split("/"), path.split("/")];
  let [prefix, suffix] = ["", ""];
  for (; from.length > 1 && to.length > 1 && from[0] === to[0]; to.shift()) prefix += `${from.shift()}/`;
  for (const least = prefix ? 0 : 1; from.length > least && to.length > least && from.at(-1) === to.at(-1); to.pop())
    suffix = `/${from.pop()}${suffix}`;
  const middle = `${from.join("/")} => ${to.join("/")}`;
  return prefix || suffix ? `${prefix}{${middle}}${suffix}` : middle;
}

/** @typedef {{ name: string, sizes?: number[], added: number, removed: number }} Row */

/** @type {(rows: Row[]) => string[]} laid out as git does for 80 columns */
function histogram(rows) {
  const most = Math.max(...rows.map(({ added, removed }) => added + removed));
  const countWidth = Math.max(String(most).length, rows.some(({ sizes }) => sizes) ? 3 : 0);
  let nameWidth = Math.max(...rows.map(({ name }) => name.length));
  let barWidth = Math.max(most, ...rows.map(({ sizes }) => (sizes ? sizes.join("").length + 10 : 0)));
  const room = WIDTH - countWidth - 6;
  if (nameWidth + barWidth > room) {
    barWidth = Math.min(barWidth, Math.max((WIDTH * 3) / 8 - countWidth - 6, 6));
    nameWidth = Math.min(nameWidth, room - barWidth);
    barWidth = room - nameWidth;
  }
  const scale = (/** @type {number} */ count) =>
    barWidth > most || !count ? count : 1 + Math.floor((count * (barWidth - 1)) / most);
  return rows.map(({ name, sizes, added, removed }) => {
    const shown = name.length > nameWidth ? `...${name.slice(3 - nameWidth).replace(/^[^/]*(?=\/)/, "")}` : name;
    const total = Math.max(scale(added + removed), added && removed ? 2 : 0);
    const pluses = added < removed ? scale(added) : total - scale(removed);
    const detail = sizes ? `${sizes[0]} -> ${sizes[1]} bytes` : "+".repeat(pluses) + "-".repeat(total - pluses);
    return ` ${shown.padEnd(nameWidth)} | ${String(sizes ? "Bin" : added + removed).padStart(countWidth)} ${detail}`.trimEnd();
  });
}

/** @param {Row[]} rows */
function totals(rows) {
  const [added, removed] = /** @type {const} */ (["added", "removed"]).map((key) =>
    rows.reduce((sum, row) => sum + row[key], 0),
  );
  return ` ${plural(rows.length, "file")} changed${added || !removed ? `, ${plural(added, "insertion")}(+)` : ""}${removed || !added ? `, ${plural(removed, "deletion")}(-)` : ""}`;
}

/** @type {(repository: Repository, change: Change) => void} */
function printSummary(repository, change) {
  const { kind, before, after } = change;
  const name = nameOf(repository, change);
  if (!before || !after)
    return repository.print(` ${before ? "delete" : "create"} mode ${modeOf(before ?? after)} ${name}`);
  if (kind === "R") repository.print(` rename ${name} (${change.similarity}%)`);
  if (before.mode !== after.mode)
    repository.print(` mode change ${modeOf(before)} => ${modeOf(after)}${kind === "R" ? "" : ` ${name}`}`);
}

/** @param {Record<string, boolean | undefined>} flags */
export const choosesFormat = (flags) =>
  ["patch", "unified", "stat", "shortstat", "numstat", "summary", "name-only", "name-status"].some(
    (name) => flags[name],
  );

/**
 * Prints a patch unless the options, which are DIFF_OPTIONS, ask for something else.
 * @param {Repository} repository
 * @param {Change[]} all
 * @param {{ flags: Record<string, boolean | undefined>, values?: Record<string, string | undefined> }} options
 */
export async function printChanges(repository, all, { flags, values = {} }) {
  if (values.color !== undefined && !/^(?:never|auto)$/.test(values.color)) throw new UsageError("there is no colour");
  const filter = values["diff-filter"] ?? "";
  const changes = all.filter(({ kind }) =>
    /[A-Z]/.test(filter) ? filter.includes(kind) : !filter.includes(kind.toLowerCase()),
  );
  if (changes.length === 0 || flags["no-patch"]) return;
  if (flags["name-only"] || flags["name-status"]) {
    for (const { kind, path, oldPath, similarity } of changes) {
      const status = kind === "R" ? `R${String(similarity).padStart(3, "0")}\t${repository.quote(oldPath)}` : kind;
      repository.print(`${flags["name-status"] ? `${status}\t` : ""}${repository.quote(path)}`);
    }
    return;
  }
  const hasCounts = flags.stat || flags.shortstat || flags.numstat;
  /** @type {Row[]} */
  const rows = [];
  for (const change of hasCounts ? changes : []) {
    const { sizes, added, removed } = await analyse(repository, change);
    rows.push({ name: nameOf(repository, change), sizes, added, removed });
  }
  if (flags.numstat)
    for (const { name, sizes, added, removed } of rows)
      repository.print(`${sizes ? "-\t-" : `${added}\t${removed}`}\t${name}`);
  if (flags.stat) histogram(rows).forEach(repository.print);
  if (flags.stat || flags.shortstat) repository.print(totals(rows));
  if (flags.summary) for (const change of changes) printSummary(repository, change);
  if (choosesFormat(flags) && !flags.patch && !flags.unified) return;
  if (hasCounts) repository.print("");
  for (const change of changes) await printPatch(repository, change, Number(values.unified ?? 3));
}
