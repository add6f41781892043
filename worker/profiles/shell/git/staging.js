// Commands that change the index: add, rm, mv, restore and reset. And ls-files, which reads it.

import fs from "node:fs";
import { basename, join } from "node:path";
import { UsageError } from "../options.js";
import { compare } from "./changes.js";
import { Failure, short, subjectOf } from "./repository.js";
import {
  isSame,
  listUntracked,
  matcherFor,
  moveWorkingTree,
  pathsIn,
  readIndex,
  readTree,
  readWorkingFile,
  readWorkingTree,
  stage,
  writeIndex,
  writeWorkingFile,
} from "./snapshots.js";

/** @import { Command, Repository } from "./repository.js" */

/** @type {(repository: Repository, operands: string[], paths: string[]) => string[]} the operands that match no path */
const unmatched = (repository, operands, paths) =>
  operands.filter((operand) => !operand.startsWith(":") && !paths.some(matcherFor(repository, [operand])));

/** @param {Repository} repository */
export const forgetMerge = (repository) => ["MERGE_HEAD", "MERGE_MSG"].forEach((name) => repository.writeState(name));

/** @type {Command} */
export const add = {
  options: "A,all u,update f,force v,verbose n,dry-run",
  async run(repository, { flags, operands }) {
    if (operands.length === 0 && !flags.all && !flags.update)
      return repository.remark("Nothing specified, nothing added.");
    const index = readIndex(repository);
    const known = [
      ...pathsIn(index.files, index.conflicts),
      ...(flags.update ? [] : listUntracked(repository, index, flags.force)),
    ];
    const missing = unmatched(repository, operands, known);
    const absent = missing.find((operand) => !fs.existsSync(repository.absolute(repository.fromTop(operand))));
    if (absent) throw new Failure(`fatal: pathspec '${absent}' did not match any files`);
    for (const path of known.filter(matcherFor(repository, operands))) {
      const entry = readWorkingFile(repository, path, index.files.get(path));
      if ((flags.verbose || flags["dry-run"]) && !isSame(entry, index.files.get(path)))
        repository.print(`${entry ? "add" : "remove"} '${path}'`);
      if (!flags["dry-run"]) await stage(repository, index, path, entry);
    }
    writeIndex(repository, index);
    const named = missing.filter((operand) => repository.fromTop(operand) !== "");
    const ignored =
      named.length > 0
        ? named.filter((operand) => listUntracked(repository, index, true).some(matcherFor(repository, [operand])))
        : [];
    if (ignored.length > 0 && !flags.update) {
      throw new Failure(
        `The following paths are ignored by one of your .gitignore files:\n${ignored.join("\n")}\nhint: Use -f if you really want to add them.`,
        1,
      );
    }
  },
};

/** @type {Command} */
export const rm = {
  options: "r f,force cached q,quiet ignore-unmatch",
  async run(repository, { flags, operands }) {
    if (operands.length === 0) throw new Failure("fatal: No pathspec was given. Which files should I remove?");
    const index = readIndex(repository);
    const paths = pathsIn(index.files, index.conflicts).filter(matcherFor(repository, operands));
    const [missing] = unmatched(repository, operands, paths);
    if (missing && !flags["ignore-unmatch"]) throw new Failure(`fatal: pathspec '${missing}' did not match any files`);
    const folder = operands.find((operand) =>
      paths.some((path) => `/${path}`.startsWith(join("/", repository.fromTop(operand), "/"))),
    );
    if (folder && !flags.r) throw new Failure(`fatal: not removing '${folder}' recursively without -r`);
    const head = await readTree(repository, await repository.head());
    for (const path of flags.force || flags.cached ? [] : paths) {
      const [staged, working] = [index.files.get(path), readWorkingFile(repository, path, index.files.get(path))];
      const problem = !isSame(working, staged)
        ? "local modifications"
        : !isSame(staged, head.get(path)) && "changes staged in the index";
      if (staged && working && problem) {
        throw new Failure(
          `error: the following file has ${problem}:\n    ${path}\n(use --cached to keep the file, or -f to force removal)`,
          1,
        );
      }
    }
    for (const path of paths) {
      repository.report(`rm '${path}'`);
      await stage(repository, index, path);
      if (!flags.cached) await writeWorkingFile(repository, path);
    }
    writeIndex(repository, index);
  },
};

/** @type {Command} */
export const mv = {
  options: "f,force",
  async run(repository, { flags, operands }) {
    if (operands.length < 2) throw new UsageError("give a source and a destination");
    const index = readIndex(repository);
    const [target, ...sources] = [operands[operands.length - 1], ...operands.slice(0, -1)].map((operand) =>
      repository.fromTop(operand),
    );
    const isFolder = fs.statSync(repository.absolute(target), { throwIfNoEntry: false })?.isDirectory();
    if (sources.length > 1 && !isFolder) throw new Failure(`fatal: destination '${target}' is not a directory`);
    const moves = sources.map((from) => {
      const to = isFolder ? join(target, basename(from)) : target;
      const files = [...index.files].filter(([path]) => path === from || path.startsWith(`${from}/`));
      const problem = !fs.existsSync(repository.absolute(from))
        ? "bad source"
        : files.length === 0
          ? "not under version control"
          : !flags.force && fs.existsSync(repository.absolute(to)) && "destination exists";
      if (problem) throw new Failure(`fatal: ${problem}, source=${from}, destination=${to}`);
      return { from, to, files };
    });
    for (const { from, to, files } of moves) {
      fs.renameSync(repository.absolute(from), repository.absolute(to));
      for (const [path, entry] of files) {
        index.files.delete(path);
        index.files.set(to + path.slice(from.length), entry);
      }
      writeIndex(repository, index);
    }
  },
};

/**
 * @param {Repository} repository
 * @param {string[]} operands
 * @param {{ source?: string, staged?: boolean, worktree?: boolean, side?: number, keepsOthers?: boolean }} how
 *   `source` is a revision, or else the index. `side` is the stage to take of a conflict.
 * @returns {Promise<number>} how many files it changed
 */
export async function restorePaths(repository, operands, { source, staged, worktree, side, keepsOthers }) {
  const index = readIndex(repository);
  const from = source
    ? await readTree(repository, source === "HEAD" ? await repository.head() : await repository.resolve(source))
    : new Map(index.files);
  const paths = (source && keepsOthers ? pathsIn(from) : pathsIn(from, index.files, index.conflicts)).filter(
    matcherFor(repository, operands),
  );
  const [missing] = unmatched(repository, operands, paths);
  if (missing) throw new Failure(`error: pathspec '${missing}' did not match any file(s) known to git`, 1);
  const conflict = !source && !side && paths.find((path) => index.conflicts.has(path));
  if (conflict) throw new Failure(`error: path '${conflict}' is unmerged`, 1);
  let count = 0;
  for (const path of paths) {
    const entry = side && index.conflicts.has(path) ? index.conflicts.get(path)?.[side] : from.get(path);
    if (worktree && !isSame(readWorkingFile(repository, path, entry), entry)) {
      await writeWorkingFile(repository, path, entry);
      count++;
    }
    if (staged) await stage(repository, index, path, entry);
  }
  writeIndex(repository, index);
  return count;
}

export const sideIn = (/** @type {Record<string, boolean | undefined>} */ flags) =>
  flags.ours ? 1 : flags.theirs ? 2 : undefined;

/** @type {Command} */
export const restore = {
  options: "S,staged W,worktree s,source= ours theirs q,quiet",
  async run(repository, { flags, values, operands }) {
    if (operands.length === 0) throw new Failure("fatal: you must specify path(s) to restore");
    const source = values.source ?? (flags.staged ? "HEAD" : undefined);
    await restorePaths(repository, operands, {
      source,
      staged: flags.staged,
      worktree: flags.worktree || !flags.staged,
      side: sideIn(flags),
    });
  },
};

/** @type {Command} */
export const reset = {
  options: "soft mixed hard q,quiet",
  async run(repository, options) {
    const { flags } = options;
    const { revisions, paths } = await repository.splitOperands(options);
    if (revisions.length > 1) throw new UsageError("give one revision");
    const head = await repository.head();
    const index = readIndex(repository);
    if (options.dashes < 0) {
      for (const operand of unmatched(repository, paths, pathsIn(index.files, await readTree(repository, head)))) {
        if (!fs.existsSync(repository.absolute(repository.fromTop(operand)))) await repository.resolve(operand);
      }
    }
    if (paths.length > 0 && (flags.hard || flags.soft))
      throw new Failure(`fatal: Cannot do ${flags.hard ? "hard" : "soft"} reset with paths.`);
    const target = revisions.length > 0 || head ? await repository.resolveCommit(revisions[0] ?? "HEAD") : undefined;
    const tree = await readTree(repository, target?.oid);
    if (flags.hard) await moveWorkingTree(repository, index, tree, tree);
    else if (!flags.soft)
      for (const path of pathsIn(tree, index.files, index.conflicts).filter(matcherFor(repository, paths)))
        await stage(repository, index, path, tree.get(path));
    writeIndex(repository, index);
    if (paths.length === 0 && target) {
      repository.writeState("ORIG_HEAD", `${head ?? target.oid}\n`);
      await repository.advance(target.oid);
      forgetMerge(repository);
      if (repository.sequence()?.command !== "rebase") repository.writeState("SEQUENCE");
    }
    if (flags.hard && target) repository.report(`HEAD is now at ${short(target.oid)} ${subjectOf(target.message)}`);
    if (flags.hard || flags.soft) return;
    const left = await compare(repository, index.files, readWorkingTree(repository, index), undefined, false);
    if (left.length > 0)
      repository.report(
        ["Unstaged changes after reset:", ...left.map(({ kind, path }) => `${kind}\t${path}`)].join("\n"),
      );
  },
};

/** @type {Command} */
export const lsFiles = {
  options: "c,cached o,others m,modified exclude-standard z",
  async run(repository, { flags, operands }) {
    const index = readIndex(repository);
    const paths = flags.others ? listUntracked(repository, index, !flags["exclude-standard"]) : [];
    if (flags.cached || !(flags.others || flags.modified)) paths.push(...pathsIn(index.files, index.conflicts));
    if (flags.modified)
      paths.push(
        ...[...index.files]
          .filter(([path, entry]) => !isSame(entry, readWorkingFile(repository, path, entry)))
          .map(([path]) => path),
      );
    for (const path of paths
      .filter(matcherFor(repository, operands.length > 0 ? operands : ["."]))
      .map(repository.fromCwd)) {
      repository.write(flags.z ? `${path}\0` : `${repository.quote(path)}\n`);
    }
  },
};
