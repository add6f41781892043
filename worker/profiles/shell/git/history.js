// Commands that read history: diff, log, show, rev-list and rev-parse.

import fs from "node:fs";
import { resolve } from "node:path";
import * as git from "isomorphic-git";
import { UsageError } from "../options.js";
import { compare } from "./changes.js";
import { choosesFormat, DIFF_OPTIONS, printChanges } from "./patch.js";
import { formatDate, parseDate } from "./people.js";
import { commitPrinter, PRETTY_OPTIONS } from "./pretty.js";
import { Failure } from "./repository.js";
import { contentOf, matcherFor, readIndex, readTree, readWorkingTree } from "./snapshots.js";

/**
 * @import { Options } from "../options.js"
 * @import { Command, Commit, Repository } from "./repository.js"
 */

export const WALK_OPTIONS =
  "n,max-count= skip= all reverse author= grep= i,regexp-ignore-case after,since= before,until= merges no-merges first-parent S=";

/** @type {(repository: Repository, options: Options) => Promise<{ revisions: string[], paths: string[] }>} */
async function revisionsAndPaths(repository, options) {
  const split = await repository.splitOperands(options);
  const unknown =
    options.dashes < 0 &&
    split.paths.find((path) => !/[*?]|^:/.test(path) && !fs.existsSync(resolve(repository.cwd, path)));
  if (unknown) await repository.resolve(unknown);
  return split;
}

/** @type {(repository: Repository, revision: string) => Promise<{ from: string, to: string, base?: string } | undefined>} `base` is for three dots */
async function rangeIn(repository, revision) {
  const [left, dots, right] = revision.split(/(\.{2,3})/);
  if (!dots) return undefined;
  const [from, to] = [await repository.resolve(left || "HEAD"), await repository.resolve(right || "HEAD")];
  return { from, to, base: dots === "..." ? await repository.mergeBase(from, to) : undefined };
}

/** @type {(repository: Repository, commit: Commit, paths: string[], options: Options, parent?: string) => ReturnType<typeof compare>} */
const changesIn = async (repository, commit, paths, { flags }, parent = commit.parent[0]) =>
  compare(
    repository,
    await readTree(repository, parent),
    await readTree(repository, commit.oid),
    matcherFor(repository, paths),
    !flags["no-renames"],
  );

/** For -S. @type {(repository: Repository, commit: Commit, paths: string[], options: Options) => Promise<boolean>} */
async function changesCountOf(repository, commit, paths, options) {
  const countIn = async (/** @type {import("./snapshots.js").Entry | undefined} */ entry) =>
    (await contentOf(repository, entry)).toString().split(options.values.S ?? "").length;
  for (const { before, after } of commit.parent.length > 1 ? [] : await changesIn(repository, commit, paths, options))
    if ((await countIn(before)) !== (await countIn(after))) return true;
  return false;
}

/** @type {(repository: Repository, options: Options) => Promise<{ commits: Commit[], paths: string[] }>} */
export async function selectCommits(repository, options) {
  const { flags, values, lists } = options;
  const { revisions, paths } = await revisionsAndPaths(repository, options);
  if (flags.all) revisions.push(...(await repository.listRefs("")).map((name) => `refs/${name}`));
  if (revisions.length === 0 && !flags.all) {
    if (!(await repository.head()))
      throw new Failure(`fatal: your current branch '${repository.branch()}' does not have any commits yet`);
    revisions.push("HEAD");
  }
  const [starts, ends] = /** @type {string[][]} */ ([[], []]);
  for (const revision of revisions) {
    const range = await rangeIn(repository, revision);
    if (range) starts.push(range.to, ...(range.base ? [range.from] : []));
    if (range) ends.push(range.base ?? range.from);
    else (revision.startsWith("^") ? ends : starts).push(await repository.resolve(revision.replace(/^\^/, "")));
  }

  /** @type {(patterns: string[] | undefined, text: string) => boolean} */
  const matches = (patterns, text) =>
    patterns?.some((basic) =>
      new RegExp(
        basic.replace(/\\?[(){}|+?]/g, (c) => (c.length > 1 ? c[1] : `\\${c}`)),
        flags["regexp-ignore-case"] ? "im" : "m",
      ).test(text),
    ) ?? true;
  const since = values.since ? parseDate(values.since).timestamp : -Infinity;
  const until = values.until ? parseDate(values.until).timestamp : Infinity;
  const skip = Number(values.skip ?? 0);
  const count = Number(values["max-count"] ?? Infinity);
  if (Number.isNaN(skip + count)) throw new UsageError("a count must be a number");
  /** @param {Commit} commit */
  async function touchesPaths(commit) {
    for (const parent of commit.parent.length > 0 ? commit.parent : [undefined]) {
      if ((await changesIn(repository, commit, paths, options, parent)).length === 0) return false;
    }
    return true;
  }

  const commits = [];
  for await (const commit of repository.walk(starts, {
    hidden: await repository.ancestors(...ends),
    firstParent: flags["first-parent"],
  })) {
    if (commits.length >= skip + count) break;
    const { author, committer, message, parent } = commit;
    if (flags[parent.length > 1 ? "no-merges" : "merges"] || committer.timestamp < since || committer.timestamp > until)
      continue;
    if (!matches(lists.author, `${author.name} <${author.email}>`) || !matches(lists.grep, message)) continue;
    if (values.S && !(await changesCountOf(repository, commit, paths, options))) continue;
    if (paths.length === 0 || (await touchesPaths(commit))) commits.push(commit);
  }
  commits.splice(0, skip);
  return { commits: flags.reverse ? commits.reverse() : commits, paths };
}

/** @type {(repository: Repository, commit: Commit, paths: string[], options: Options, gap: string) => Promise<void>} */
async function printChangesIn(repository, commit, paths, options, gap) {
  const { flags } = options;
  const changes = flags["no-patch"] ? [] : await changesIn(repository, commit, paths, options);
  if (changes.length === 0) return;
  repository.write(gap && flags.stat && flags.patch ? "---\n" : gap);
  await printChanges(repository, changes, options);
}

/** @type {Command} */
export const log = {
  options: `${WALK_OPTIONS} ${PRETTY_OPTIONS} ${DIFF_OPTIONS} graph`,
  async run(repository, options) {
    const { commits, paths } = await selectCommits(repository, options);
    if (options.flags.graph) {
      const isLine = commits.every(
        ({ parent }, at) => parent.length < 2 && (at + 1 === commits.length || parent[0] === commits[at + 1].oid),
      );
      const format = options.values.format ?? options.values.pretty;
      const isOneLine = format ? /^oneline$|%/.test(format) && !/%[nbB]|\n/.test(format) : options.flags.oneline;
      if (!isLine || !isOneLine || choosesFormat(options.flags))
        throw new UsageError("--graph is supported only with one line to a commit, for a history without forks");
    }
    const printer = await commitPrinter(repository, options);
    for (const commit of commits) {
      printer.print(commit, options.flags.graph ? "* " : "");
      if (choosesFormat(options.flags) && commit.parent.length < 2)
        await printChangesIn(repository, commit, paths, options, printer.beforeChanges);
    }
  },
};

/** @type {Command} */
export const revList = {
  options: `${WALK_OPTIONS} count`,
  async run(repository, options) {
    const { commits } = await selectCommits(repository, options);
    if (options.flags.count) repository.print(`${commits.length}`);
    else for (const { oid } of commits) repository.print(oid);
  },
};

/** @type {(repository: Repository, operand: string) => Promise<void>} for REVISION:PATH */
async function showFile(repository, operand) {
  const [, revision, name] = /^(.*?):(.*)$/s.exec(operand) ?? [];
  const files = revision ? await readTree(repository, await repository.resolve(revision)) : readIndex(repository).files;
  const entry = files.get(/^\.\.?\//.test(name) ? repository.fromTop(name) : name);
  if (!entry) throw new Failure(`fatal: path '${name}' does not exist in ${revision ? `'${revision}'` : "the index"}`);
  repository.write(await contentOf(repository, entry));
}

/** @type {Command} */
export const show = {
  options: `${PRETTY_OPTIONS} ${DIFF_OPTIONS}`,
  async run(repository, options) {
    if (options.dashes < 0 && options.operands[0]?.includes(":")) {
      for (const operand of options.operands) await showFile(repository, operand);
      return;
    }
    const { revisions, paths } = await revisionsAndPaths(repository, options);
    const printer = await commitPrinter(repository, options);
    for (const revision of revisions.length > 0 ? revisions : ["HEAD"]) {
      const oid = await repository.resolve(revision);
      const commit = await repository.commit(oid);
      if (commit.oid !== oid) {
        const { tag, tagger, message } = (await git.readTag({ ...repository.at, oid })).tag;
        repository.print(
          `tag ${tag}\nTagger: ${tagger.name} <${tagger.email}>\nDate:   ${formatDate(tagger, options.values.date)}\n\n${message.trimEnd()}\n`,
        );
      }
      printer.print(commit);
      // git shows of a merge only what its author resolved by hand, in a form that is not supported.
      if (commit.parent.length < 2 || options.flags.stat)
        await printChangesIn(repository, commit, paths, options, printer.beforeChanges);
      else if (!options.flags["no-patch"]) repository.write(printer.beforeChanges);
    }
  },
};

/** @type {Command} */
export const diff = {
  options: `${DIFF_OPTIONS} staged,cached quiet exit-code`,
  async run(repository, options) {
    const { flags, values } = options;
    const { revisions, paths } = await revisionsAndPaths(repository, options);
    if (revisions.length > 2) throw new UsageError("give at most two revisions");
    const matches = matcherFor(repository, paths);
    const range = revisions.length === 1 ? await rangeIn(repository, revisions[0]) : undefined;
    const [from, to] = range
      ? [range.base ?? range.from, range.to]
      : await Promise.all(revisions.map((each) => repository.resolve(each)));
    const index = readIndex(repository);
    const before =
      from || flags.cached ? await readTree(repository, from ?? (await repository.head())) : new Map(index.files);
    const after = to
      ? await readTree(repository, to)
      : flags.cached
        ? index.files
        : readWorkingTree(repository, index, matches);
    if (values["diff-filter"] === "U" && flags["name-only"])
      return [...index.conflicts.keys()].filter(matches).forEach(repository.print);
    // A file in conflict is compared with our side, as by `git diff --ours`.
    for (const [path, [, ours]] of index.conflicts) if (!from && !flags.cached && ours) before.set(path, ours);
    const changes = await compare(
      repository,
      before,
      after,
      (path) => matches(path) && !(flags.cached && index.conflicts.has(path)),
      !flags["no-renames"],
    );
    if (!flags.quiet) await printChanges(repository, changes, options);
    return Number(changes.length > 0 && Boolean(flags.quiet || flags["exit-code"]));
  },
};

/** @type {Command} */
export const revParse = {
  options: "short? abbrev-ref verify q,quiet show-toplevel is-inside-work-tree git-dir",
  async run(repository, { flags, values, operands }) {
    const { print, at, cwd } = repository;
    if (flags["show-toplevel"]) print(at.dir);
    if (flags["is-inside-work-tree"]) print("true");
    if (flags["git-dir"]) print(cwd === at.dir ? ".git" : repository.absolute(".git"));
    for (const operand of operands) {
      if (flags.verify && !(await repository.find(operand))) {
        if (flags.quiet) return 1;
        throw new Failure("fatal: Needed a single revision");
      }
      const oid = await repository.resolve(operand);
      if (!flags["abbrev-ref"]) print(flags.short ? oid.slice(0, Number(values.short || 7)) : oid);
      else if (operand.includes("@{"))
        print((await repository.upstreamOf(operand.split("@")[0] || repository.branch()))?.name ?? "");
      else print(operand === "HEAD" ? (repository.branch() ?? "HEAD") : operand.replace(/^refs\/\w+\//, ""));
    }
    return 0;
  },
};
