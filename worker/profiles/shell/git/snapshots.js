// A commit's tree, the index and the working tree, each as a map from path to content.

import { createHash } from "node:crypto";
import fs from "node:fs";
import { dirname } from "node:path";
import ignore from "ignore";
import * as git from "isomorphic-git";
import { formatIndex, parseIndex } from "./index_file.js";
import { byBytes, Failure } from "./repository.js";

/**
 * @import { Repository } from "./repository.js"
 * @typedef {{ oid: string, mode: number, content?: Buffer }} Entry `content` is there if it may not be stored yet
 * @typedef {Map<string, Entry>} Snapshot
 * @typedef {{ files: Snapshot, conflicts: Map<string, (Entry | undefined)[]> }} Index a conflict has base, ours and theirs
 */

const FILE = 0o100644;
const EXECUTABLE = 0o100755;
const LINK = 0o120000;
export const SUBMODULE = 0o160000;

/** @type {(a?: Entry, b?: Entry) => boolean} */
export const isSame = (a, b) => a?.oid === b?.oid && a?.mode === b?.mode;

/** @param {Map<string, unknown>[]} maps */
export const pathsIn = (...maps) => [...new Set(maps.flatMap((map) => [...map.keys()]))].sort(byBytes);

/** @type {(content: Buffer, mode: number) => Entry} */
export const entryFor = (content, mode) => ({
  oid: createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex"),
  mode,
  content,
});

/** @type {(repository: Repository, entry?: Entry) => Promise<Buffer>} */
export async function contentOf(repository, entry) {
  if (entry?.mode === SUBMODULE) return Buffer.from(`Subproject commit ${entry.oid}\n`);
  return entry ? (entry.content ??= await repository.blob(entry.oid)) : Buffer.alloc(0);
}

/**
 * @param {Repository} repository
 * @param {string | undefined} oid of a commit or a tree. Nothing gives an empty one.
 * @param {Snapshot} files
 */
export async function readTree(repository, oid, prefix = "", files = new Map()) {
  for (const entry of oid ? (await git.readTree({ ...repository.at, oid })).tree : []) {
    if (entry.type === "tree") await readTree(repository, entry.oid, `${prefix}${entry.path}/`, files);
    else files.set(prefix + entry.path, { oid: entry.oid, mode: parseInt(entry.mode, 8) });
  }
  return files;
}

/** @type {(repository: Repository, files: Iterable<[string, Entry]>) => Promise<string>} */
export async function writeTree(repository, files) {
  /** @type {git.TreeEntry[]} */
  const tree = [];
  for (const [name, group] of Map.groupBy(files, ([path]) => path.split("/")[0])) {
    const [[path, { oid, mode }]] = group;
    if (path === name) {
      tree.push({ path, oid, mode: mode.toString(8), type: mode === SUBMODULE ? "commit" : "blob" });
    } else {
      const folder = await writeTree(
        repository,
        group.map(([inner, entry]) => [inner.slice(name.length + 1), entry]),
      );
      tree.push({ path: name, oid: folder, mode: "040000", type: "tree" });
    }
  }
  return git.writeTree({ ...repository.at, tree });
}

/** @param {Repository} repository */
export function readIndex(repository) {
  /** @type {Index} */
  const index = { files: new Map(), conflicts: new Map() };
  const path = repository.absolute(".git/index");
  if (!fs.existsSync(path)) return index;
  for (const { path: name, oid, mode, stage } of parseIndex(fs.readFileSync(path))) {
    if (stage === 0) index.files.set(name, { oid, mode });
    else index.conflicts.set(name, Object.assign(index.conflicts.get(name) ?? [], { [stage - 1]: { oid, mode } }));
  }
  return index;
}

/** @type {(repository: Repository, index: Index) => void} */
export function writeIndex(repository, { files, conflicts }) {
  const entries = [...files].map(([path, { oid, mode }]) => ({ path, oid, mode, stage: 0 }));
  for (const [path, stages] of conflicts)
    stages.forEach((entry, at) => entry && entries.push({ path, oid: entry.oid, mode: entry.mode, stage: at + 1 }));
  repository.writeState("index", formatIndex(entries));
}

/** @type {(repository: Repository, index: Index, path: string, entry?: Entry) => Promise<void>} */
export async function stage(repository, { files, conflicts }, path, entry) {
  conflicts.delete(path);
  if (!entry) return void files.delete(path);
  if (entry.content && !isSame(entry, files.get(path))) await git.writeBlob({ ...repository.at, blob: entry.content });
  // A file may have become a folder.
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) files.delete(folder);
  files.set(path, entry);
}

/** @type {(repository: Repository, path: string, tracked?: Entry) => Entry | undefined} */
export function readWorkingFile(repository, path, tracked) {
  if (tracked?.mode === SUBMODULE) return tracked;
  let stats;
  try {
    stats = fs.statSync(repository.absolute(path));
  } catch (/** @type {any} */ error) {
    if (error.code !== "ENOENT" && error.code !== "ENOTDIR") throw error;
  }
  if (!stats?.isFile()) return undefined;
  // A workspace has no links, so one is a file that holds its target, as with core.symlinks=false.
  const mode = tracked?.mode === LINK ? LINK : stats.mode & 0o100 ? EXECUTABLE : FILE;
  return entryFor(fs.readFileSync(repository.absolute(path)), mode);
}

/** @type {(repository: Repository, index: Index, matches?: (path: string) => boolean) => Snapshot} the tracked files */
export function readWorkingTree(repository, index, matches = () => true) {
  const files = new Map();
  for (const path of pathsIn(index.files, index.conflicts).filter(matches)) {
    const tracked = index.files.get(path);
    const entry = readWorkingFile(repository, path, tracked);
    if (entry) files.set(path, isSame(entry, tracked) ? tracked : entry);
  }
  return files;
}

/** @type {(repository: Repository, path: string, entry?: Entry) => Promise<void>} with no entry, removes it */
export async function writeWorkingFile(repository, path, entry) {
  const file = repository.absolute(path);
  if (entry?.mode === SUBMODULE) return void fs.mkdirSync(file, { recursive: true });
  if (entry) {
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, entry.content ?? (await repository.blob(entry.oid)));
    return fs.chmodSync(file, entry.mode === EXECUTABLE ? 0o755 : 0o644);
  }
  if (fs.statSync(file, { throwIfNoEntry: false })?.isFile()) fs.unlinkSync(file);
  for (
    let folder = dirname(file);
    folder !== repository.at.dir && folder !== repository.cwd;
    folder = dirname(folder)
  ) {
    if (!fs.existsSync(folder) || fs.readdirSync(folder).length > 0) break;
    fs.rmdirSync(folder);
  }
}

/**
 * @param {Repository} repository
 * @param {Index} index
 * @param {boolean} [withIgnored]
 */
export function listUntracked(repository, index, withIgnored = false) {
  /** @type {string[]} */
  const found = [];
  /** @type {(folder: string, outer: { folder: string, rules: import("ignore").Ignore }[]) => void} */
  function visit(folder, outer) {
    const entries = fs.readdirSync(repository.absolute(folder), { withFileTypes: true });
    if (folder && entries.some(({ name }) => name === ".git")) return;
    const own =
      entries.some(({ name }) => name === ".gitignore") &&
      fs.readFileSync(repository.absolute(`${folder}.gitignore`), "utf8");
    const lists = own ? [{ folder, rules: ignore({ ignorecase: false }).add(own) }, ...outer] : outer;
    for (const entry of entries) {
      const path = `${folder}${entry.name}${entry.isDirectory() ? "/" : ""}`;
      const verdict = lists
        .map((list) => list.rules.test(path.slice(list.folder.length)))
        .find((v) => v.ignored || v.unignored);
      if (entry.name === ".git" || (verdict?.ignored && !withIgnored)) continue;
      if (entry.isDirectory()) visit(path, lists);
      else if (!index.files.has(path) && !index.conflicts.has(path)) found.push(path);
    }
  }
  visit("", [{ folder: "", rules: ignore({ ignorecase: false }).add(repository.readState("info/exclude") ?? "") }]);
  return found.sort(byBytes);
}

/**
 * @param {Repository} repository
 * @param {string[]} operands none matches every path
 * @returns {(path: string) => boolean}
 */
export function matcherFor(repository, operands) {
  const EXCLUDES = /^:(?:[!^]|\(exclude\))/;
  const patternsOf = (/** @type {string[]} */ list) =>
    list.map((operand) => {
      const path = repository.fromTop(operand.replace(EXCLUDES, ""));
      const glob = path
        .replace(/[.+^${}()|\\]/g, "\\$&")
        .replace(/\*+/g, ".*")
        .replaceAll("?", ".");
      const literal = RegExp.escape(path);
      return new RegExp(path ? `^(?:${literal}|${/\[[^\]]*$/.test(glob) ? literal : glob})(?:/|$)` : "");
    });
  const included = patternsOf(operands.filter((operand) => !EXCLUDES.test(operand)));
  const excluded = patternsOf(operands.filter((operand) => EXCLUDES.test(operand)));
  return (path) =>
    (included.length === 0 || included.some((each) => each.test(path))) && !excluded.some((each) => each.test(path));
}

/**
 * Takes the index and the working tree from one snapshot to another, and keeps changes to the other files.
 * @param {Repository} repository
 * @param {Index} index which is changed, and not written
 * @param {Snapshot} from
 * @param {Snapshot} to
 * @param {"checkout" | "merge"} [action] for the error if a change would be lost. Without it, all changes are.
 */
export async function moveWorkingTree(repository, index, from, to, action) {
  const current = (/** @type {string} */ path) => readWorkingFile(repository, path, index.files.get(path));
  const paths = action
    ? pathsIn(from, to).filter((path) => !isSame(from.get(path), to.get(path)))
    : pathsIn(index.files, index.conflicts, to).filter(
        (path) =>
          index.conflicts.has(path) ||
          !isSame(index.files.get(path), to.get(path)) ||
          !isSame(current(path), to.get(path)),
      );
  if (action) {
    const atRisk = paths.filter((path) => {
      const [staged, working] = [index.files.get(path), current(path)];
      return (
        !isSame(staged, to.get(path)) && (!isSame(staged, from.get(path)) || (working && !isSame(working, staged)))
      );
    });
    const changed = atRisk.filter((path) => index.files.has(path) || from.has(path));
    const verb = action === "merge" ? "merge" : "switch branches";
    const [what, listed, remedy] =
      changed.length > 0
        ? ["Your local changes to the following files", changed, "commit your changes or stash them"]
        : ["The following untracked working tree files", atRisk, "move or remove them"];
    if (atRisk.length > 0) {
      throw new Failure(
        `error: ${what} would be overwritten by ${action}:\n\t${listed.join("\n\t")}\nPlease ${remedy} before you ${verb}.\nAborting`,
        1,
      );
    }
  }
  // Removals first, since a folder may take a file's place.
  for (const path of [...paths.filter((each) => !to.has(each)), ...paths.filter((each) => to.has(each))]) {
    if (!action || !isSame(index.files.get(path), to.get(path))) await writeWorkingFile(repository, path, to.get(path));
    await stage(repository, index, path, to.get(path));
  }
}
